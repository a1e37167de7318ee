<?php

declare(strict_types=1);

namespace Cassandra;

/** A `tinyint`: a signed integer of 8 bits. */
final class Tinyint implements Value, Numeric, \Stringable
{
    /**
     * A float is cut toward zero. A string may have a sign, and the prefix `0x`, `0b` or `0` (octal).
     *
     * @throws Exception\InvalidArgumentException if the string is not an integer
     * @throws Exception\RangeException
     */
    public function __construct(int|float|string|self $value) {}

    public function type(): Type\Scalar {}

    /** @return int<-128, 127> */
    public function value(): int {}

    /** @param self $num */
    public function add(mixed $num): self {}

    /** @param self $num */
    public function sub(mixed $num): self {}

    /** @param self $num */
    public function mul(mixed $num): self {}

    /** @param self $num */
    public function div(mixed $num): self {}

    /** @param self $num */
    public function mod(mixed $num): self {}

    public function abs(): self {}

    public function neg(): self {}

    public function sqrt(): self {}

    public function toInt(): int {}

    public function toDouble(): float {}

    /** The least value. */
    public static function min(): self {}

    /** The greatest value. */
    public static function max(): self {}

    /** The digits. */
    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
