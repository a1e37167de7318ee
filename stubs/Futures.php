<?php

declare(strict_types=1);

namespace Cassandra;

/** Waits for many of the driver's futures at once. A timeout ends only the wait. */
final class Futures
{
    private function __construct() {}

    /**
     * Waits until all have ended. If any failed, it then throws the failure of the first of those in the array.
     *
     * @template K of array-key
     * @template T
     * @param array<K, Future<T>> $futures
     * @param int|float|null $timeout seconds for all together
     * @return array<K, T>
     * @throws Exception
     */
    public static function all($futures, $timeout = null) {}

    /**
     * Waits until one has ended, with success or not, and gives its key.
     *
     * @template K of array-key
     * @param non-empty-array<K, Future<mixed>> $futures
     * @param int|float|null $timeout seconds
     * @return K
     * @throws Exception\TimeoutException
     */
    public static function first($futures, $timeout = null) {}
}
