<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * A `set`. It keeps the order of insertion, and finds an element in constant time.
 *
 * @template T
 * @implements \Iterator<int, T>
 */
final class Set implements Value, \Countable, \Iterator
{
    /**
     * The type of the elements, or the name of a scalar one.
     *
     * @throws Exception\InvalidArgumentException
     */
    public function __construct(Type|string $type) {}

    public function type(): Type\Set {}

    /** @return list<T> */
    public function values(): array {}

    /**
     * Returns true, also if the value was there already.
     *
     * @param T $value
     * @throws Exception\InvalidArgumentException if a value is null or not of the declared type
     */
    public function add(mixed $value): bool {}

    /**
     * @param T $value
     * @throws Exception\InvalidArgumentException if it is not of the declared type
     */
    public function has(mixed $value): bool {}

    /**
     * Whether the value was there.
     *
     * @param T $value
     * @throws Exception\InvalidArgumentException if it is not of the declared type
     */
    public function remove(mixed $value): bool {}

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
