<?php

declare(strict_types=1);

namespace Cassandra;

/** A `timeuuid`: a version 1 UUID, ordered by its time. */
final class Timeuuid implements Value, UuidInterface, \Stringable
{
    /**
     * Without an argument, makes a unique UUID for the present. An int is milliseconds since 1970, and gives the same
     * UUID each time within a process. A string is the 36-character form.
     *
     * @throws Exception\InvalidArgumentException
     */
    public function __construct(int|string $timestamp = 0) {}

    public function type(): Type\Scalar {}

    public function uuid(): string {}

    public function version(): int {}

    /** Seconds since 1970. */
    public function time(): int {}

    /** The time in whole seconds, at `+00:00`. */
    public function toDateTime(): \DateTime {}

    /** The 36 characters, in lower case. */
    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
