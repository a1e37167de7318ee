<?php

declare(strict_types=1);

namespace Cassandra;

/** What `Cluster\Builder::build()` returns. */
final class DefaultCluster implements Cluster
{
    /**
     * Checks the credentials and the keyspace, and reads the topology.
     *
     * @param string|null $keyspace folded to lower case unless it is in double quotes
     * @param int|float|null $timeout seconds to wait; null waits until the request's own deadline
     * @return DefaultSession
     * @throws Exception\RuntimeException if no node can be reached or the keyspace does not exist
     */
    public function connect($keyspace = null, $timeout = null) {}

    /**
     * Starts to connect.
     *
     * @param string|null $keyspace folded to lower case unless it is in double quotes
     * @return FutureSession
     */
    public function connectAsync($keyspace = null) {}
}
