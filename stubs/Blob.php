<?php

declare(strict_types=1);

namespace Cassandra;

/** A `blob`: bytes that are not text. */
final class Blob implements Value, \Stringable
{
    public function __construct(string $bytes) {}

    public function type(): Type\Scalar {}

    /** `0x` and the bytes in lower-case hexadecimal. */
    public function bytes(): string {}

    /** The bytes themselves. */
    public function toBinaryString(): string {}

    /** `0x` and the bytes in lower-case hexadecimal. */
    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
