<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * A value of a user-defined type: named fields, each of its own type or null. Names are case-sensitive.
 *
 * @implements \Iterator<string, mixed>
 */
final class UserTypeValue implements Value, \Countable, \Iterator
{
    /**
     * Starts with every field null.
     *
     * @param array<string, Type|string> $types
     * @throws Exception\InvalidArgumentException
     */
    public function __construct(array $types) {}

    public function type(): Type\UserType {}

    /** @return array<string, mixed> */
    public function values(): array {}

    /** @throws Exception\InvalidArgumentException if there is no such field */
    public function get(string $name): mixed {}

    /**
     * @throws Exception\InvalidArgumentException if there is no such field, or the value is not of the field's type
     */
    public function set(string $name, mixed $value): void {}

    /**
     * The number of fields, null ones too.
     *
     * @return int<0, max>
     */
    public function count(): int {}

    /** @return mixed */
    public function current(): mixed {}

    /** @return string|null */
    public function key(): mixed {}

    public function next(): void {}

    public function valid(): bool {}

    public function rewind(): void {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
