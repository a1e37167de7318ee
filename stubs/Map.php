<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * A `map`. It keeps the order of insertion, and finds a key in constant time. Keys may be objects, also in `foreach`.
 *
 * @template K
 * @template V
 * @implements \Iterator<K, V>
 * @implements \ArrayAccess<K, V>
 */
final class Map implements Value, \Countable, \Iterator, \ArrayAccess
{
    /**
     * Each a type, or the name of a scalar one.
     *
     * @throws Exception\InvalidArgumentException
     */
    public function __construct(Type|string $keyType, Type|string $valueType) {}

    public function type(): Type\Map {}

    /** @return list<V> */
    public function values(): array {}

    /** @return list<K> */
    public function keys(): array {}

    /**
     * Returns true. A key that was there keeps its place.
     *
     * @param K $key
     * @param V $value
     * @throws Exception\InvalidArgumentException if a value is null or not of the declared type
     */
    public function set(mixed $key, mixed $value): bool {}

    /**
     * @param K $key
     * @return V|null
     * @throws Exception\InvalidArgumentException if it is not of the declared type
     */
    public function get(mixed $key): mixed {}

    /**
     * @param K $key
     * @throws Exception\InvalidArgumentException if it is not of the declared type
     */
    public function has(mixed $key): bool {}

    /**
     * Whether the key was there. It is safe inside `foreach`.
     *
     * @param K $key
     * @throws Exception\InvalidArgumentException if it is not of the declared type
     */
    public function remove(mixed $key): bool {}

    /** @param K $offset */
    public function offsetExists(mixed $offset): bool {}

    /**
     * @param K $offset
     * @return V|null
     */
    public function offsetGet(mixed $offset): mixed {}

    /**
     * @param K|null $offset
     * @param V $value
     */
    public function offsetSet(mixed $offset, mixed $value): void {}

    /** @param K $offset */
    public function offsetUnset(mixed $offset): void {}

    /**
     * The number of entries.
     *
     * @return int<0, max>
     */
    public function count(): int {}

    /** @return V|null */
    public function current(): mixed {}

    /** @return K|null */
    public function key(): mixed {}

    public function next(): void {}

    public function valid(): bool {}

    public function rewind(): void {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
