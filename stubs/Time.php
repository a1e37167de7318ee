<?php

declare(strict_types=1);

namespace Cassandra;

/** A `time`: a time of day, to the nanosecond. */
final class Time implements Value, \Stringable
{
    /**
     * Nanoseconds since midnight. Without an argument, the present in UTC.
     *
     * @throws Exception\InvalidArgumentException
     */
    public function __construct(int|string $nanoseconds = 0) {}

    public function type(): Type\Scalar {}

    /** Whole seconds since midnight. */
    public function seconds(): int {}

    /** The time of day in UTC, whatever the object's zone, in whole seconds. */
    public static function fromDateTime(\DateTimeInterface $datetime): self {}

    /** Nanoseconds since midnight. */
    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
