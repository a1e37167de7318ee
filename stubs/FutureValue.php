<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * Gives null: for the page after the last, at once; for closing a persistent session, once its writes have ended.
 *
 * @implements Future<null>
 */
final class FutureValue implements Future
{
    /**
     * Waits for the outcome. It can be called again, also after a timeout, which ends only the wait.
     *
     * @param int|float|null $timeout seconds to wait; null waits until the request's own deadline
     * @return null
     * @throws Exception
     */
    public function get($timeout = null) {}

    /**
     * Whether `get()` would return, or throw, without waiting.
     *
     * @return bool
     */
    public function isReady() {}

    /**
     * A stream that turns readable when the future is ready, and stays so. For many futures, use `Async\Reactor`.
     *
     * @return resource
     */
    public function getResource() {}
}
