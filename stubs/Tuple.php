<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * A `tuple`: a fixed number of items, each of its own type or null.
 *
 * @implements \Iterator<int, mixed>
 */
final class Tuple implements Value, \Countable, \Iterator
{
    /**
     * Starts with every item null.
     *
     * @param array<Type|string> $types
     * @throws Exception\InvalidArgumentException
     */
    public function __construct(array $types) {}

    public function type(): Type\Tuple {}

    /** @return list<mixed> */
    public function values(): array {}

    /** @throws Exception\InvalidArgumentException if the index is out of bounds */
    public function get(int $index): mixed {}

    /**
     * @throws Exception\InvalidArgumentException if the index is out of bounds, or the value is not of the item's type
     */
    public function set(int $index, mixed $value): void {}

    /**
     * The number of items, null ones too.
     *
     * @return int<0, max>
     */
    public function count(): int {}

    /** @return mixed */
    public function current(): mixed {}

    /** @return int|null */
    public function key(): mixed {}

    public function next(): void {}

    public function valid(): bool {}

    public function rewind(): void {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
