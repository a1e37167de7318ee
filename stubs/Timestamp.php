<?php

declare(strict_types=1);

namespace Cassandra;

/** A `timestamp`: an instant, to the millisecond. */
final class Timestamp implements Value, \Stringable
{
    /**
     * Seconds since 1970 and microseconds after them; the fraction of either is dropped. Without arguments, the
     * present.
     *
     * @throws Exception\InvalidArgumentException
     * @throws Exception\RangeException
     */
    public function __construct(int|float|string|null $seconds = 0, int|float|string|null $microseconds = 0) {}

    public function type(): Type\Scalar {}

    /** Seconds since 1970. */
    public function time(): int {}

    /**
     * The instant as PHP's `microtime()` gives it.
     *
     * @return ($get_as_float is true ? float : string)
     */
    public function microtime(bool $get_as_float = false): string|float {}

    /** The instant, at `+00:00`. */
    public function toDateTime(): \DateTime {}

    /** The same instant, cut to the millisecond. */
    public static function fromDateTime(\DateTimeInterface $datetime): self {}

    /** Milliseconds since 1970. */
    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
