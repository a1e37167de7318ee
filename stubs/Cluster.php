<?php

declare(strict_types=1);

namespace Cassandra;

/** Settings from which sessions are opened. */
interface Cluster
{
    /**
     * Checks the credentials and the keyspace, and reads the topology.
     *
     * @param string|null $keyspace folded to lower case unless it is in double quotes
     * @return Session
     * @throws Exception\RuntimeException if no node can be reached or the keyspace does not exist
     */
    public function connect($keyspace = null);

    /**
     * Starts to connect.
     *
     * @param string|null $keyspace folded to lower case unless it is in double quotes
     * @return Future<Session>
     */
    public function connectAsync($keyspace = null);
}
