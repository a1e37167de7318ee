<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * A `decimal`: an integer of up to 100,000 digits, and how many of them lie after the point. `1.0` equals `1.00`, but
 * each keeps its scale. A sum has the larger scale of the two, and a product their sum.
 */
final class Decimal implements Value, Numeric, \Stringable
{
    /**
     * A float gives its exact binary value, so prefer a string: `'0.1'`, `'1.5e3'`. A string without a point or
     * exponent is read as for a Bigint, so `'0123'` is octal.
     *
     * @throws Exception\InvalidArgumentException if the string is not a number
     * @throws Exception\RangeException
     */
    public function __construct(int|float|string|self $value) {}

    public function type(): Type\Scalar {}

    /**
     * The digits without the point: `150` for 1.50.
     *
     * @return numeric-string
     */
    public function value(): string {}

    /** How many digits lie after the point: 2 for 1.50. */
    public function scale(): int {}

    /** @param self $num */
    public function add(mixed $num): self {}

    /** @param self $num */
    public function sub(mixed $num): self {}

    /** @param self $num */
    public function mul(mixed $num): self {}

    /**
     * Not available: there is no way to say where to round.
     *
     * @param self $num
     * @throws Exception\RuntimeException always
     */
    public function div(mixed $num): self {}

    /**
     * Not available: there is no way to say where to round.
     *
     * @param self $num
     * @throws Exception\RuntimeException always
     */
    public function mod(mixed $num): self {}

    public function abs(): self {}

    public function neg(): self {}

    /**
     * Not available: there is no way to say where to round.
     *
     * @throws Exception\RuntimeException always
     */
    public function sqrt(): self {}

    public function toInt(): int {}

    public function toDouble(): float {}

    /** The number with its scale, in exponent form if that is negative or the number is below 0.000001. */
    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
