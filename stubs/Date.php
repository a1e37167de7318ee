<?php

declare(strict_types=1);

namespace Cassandra;

/** A `date`: a day, without a time or a zone. */
final class Date implements Value, \Stringable
{
    /**
     * The UTC day of a second since 1970, or a `YYYY-MM-DD`. Without an argument, today.
     *
     * @throws Exception\InvalidArgumentException
     * @throws Exception\RangeException
     */
    public function __construct(int|float|string $value = 0) {}

    public function type(): Type\Scalar {}

    /** Seconds from 1970 to the day's start. */
    public function seconds(): int {}

    /** The day's start at `+00:00`, plus the whole seconds of `$time`. */
    public function toDateTime(?Time $time = null): \DateTime {}

    /** The day in UTC, whatever the object's zone. */
    public static function fromDateTime(\DateTimeInterface $datetime): self {}

    /** As `Cassandra\Date(seconds=86400)`. */
    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
