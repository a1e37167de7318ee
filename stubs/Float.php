<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * A `float`, of 32 bits. Its real name is `Cassandra\Float`, which PHP accepts after `new` and `instanceof` but not in
 * a declaration. NaN equals NaN, and -0.0 is less than 0.0.
 */
final class Float_ implements Value, Numeric, \Stringable
{
    /**
     * Rounds to the nearest.
     *
     * @throws Exception\InvalidArgumentException if the string is not a number
     * @throws Exception\RangeException
     */
    public function __construct(int|float|string|self $value) {}

    public function type(): Type\Scalar {}

    public function value(): float {}

    public function isInfinite(): bool {}

    public function isFinite(): bool {}

    public function isNaN(): bool {}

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

    /** The least positive normal value. */
    public static function min(): self {}

    /** The greatest value. */
    public static function max(): self {}

    /** With as many decimals as the `precision` setting says; or `inf`, `-inf` or `nan`. */
    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}

class_alias(Float_::class, 'Cassandra\\Float');
