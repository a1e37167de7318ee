<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * A `list`.
 *
 * @template T
 * @implements \Iterator<int, T>
 */
final class Collection implements Value, \Countable, \Iterator
{
    /**
     * The type of the elements, or the name of a scalar one.
     *
     * @throws Exception\InvalidArgumentException
     */
    public function __construct(Type|string $type) {}

    public function type(): Type\Collection {}

    /** @return list<T> */
    public function values(): array {}

    /**
     * Appends all of the values or none, and returns their number.
     *
     * @param T $value
     * @param T ...$more
     * @throws Exception\InvalidArgumentException if a value is null or not of the declared type
     */
    public function add(mixed $value, mixed ...$more): int {}

    /** @return T|null */
    public function get(int $index): mixed {}

    /** The index of the first equal element. */
    public function find(mixed $value): ?int {}

    /** Whether an element was there. Later ones move down. */
    public function remove(int $index): bool {}

    /**
     * The number of elements.
     *
     * @return int<0, max>
     */
    public function count(): int {}

    /** @return T|null */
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
