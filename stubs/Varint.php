<?php

declare(strict_types=1);

namespace Cassandra;

/** A `varint`: an integer of up to 100,000 digits. */
final class Varint implements Value, Numeric, \Stringable
{
    /**
     * A float is cut toward zero. A string may have a sign, and the prefix `0x`, `0b` or `0` (octal).
     *
     * @throws Exception\InvalidArgumentException if the string is not an integer
     * @throws Exception\RangeException
     */
    public function __construct(int|float|string|self $value) {}

    public function type(): Type\Scalar {}

    /**
     * The digits.
     *
     * @return numeric-string
     */
    public function value(): string {}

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

    /** The digits. */
    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
