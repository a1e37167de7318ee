<?php

declare(strict_types=1);

namespace Cassandra;

/** An `inet`: an IPv4 or IPv6 address. */
final class Inet implements Value, \Stringable
{
    /** @throws Exception\InvalidArgumentException if it is not an address; host names are not */
    public function __construct(string $address) {}

    public function type(): Type\Scalar {}

    /** The address. IPv6 is not compressed: `0:0:0:0:0:0:0:1`. */
    public function address(): string {}

    /** The address. IPv6 is not compressed: `0:0:0:0:0:0:0:1`. */
    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
