<?php

declare(strict_types=1);

namespace Cassandra;

/**
 * The outcome of a request that may still be under way.
 *
 * @template-covariant T
 */
interface Future
{
    /**
     * Waits for the outcome. It can be called again, also after a timeout, which ends only the wait.
     *
     * @param int|float|null $timeout seconds to wait; null waits until the request's own deadline
     * @return T
     * @throws Exception
     */
    public function get($timeout = null);
}
