<?php

declare(strict_types=1);

namespace Cassandra;

/** A `duration`: months, days and nanoseconds, none of which converts to another. */
final class Duration implements Value, \Stringable
{
    /**
     * Months and days have 32 bits, and nanoseconds 64.
     *
     * @throws Exception\InvalidArgumentException
     * @throws \BadFunctionCallException if the parts differ in sign
     */
    public function __construct(
        int|float|string|Bigint $months,
        int|float|string|Bigint $days,
        int|float|string|Bigint $nanos,
    ) {}

    public function type(): Type\Scalar {}

    /** @return numeric-string */
    public function months(): string {}

    /** @return numeric-string */
    public function days(): string {}

    /** @return numeric-string */
    public function nanos(): string {}

    /** As `1mo2d3ns` or `-1mo0d3ns`. */
    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
