<?php

declare(strict_types=1);

namespace Cassandra;

/** The driver's Schema. */
final class DefaultSchema implements Schema
{
    /** @inheritDoc */
    public function keyspace($name) {}

    /** @inheritDoc */
    public function keyspaces() {}

    /**
     * Counts the different snapshots that this process has taken of the cluster, from 1.
     *
     * @return int
     */
    public function version() {}
}
