<?php

declare(strict_types=1);

namespace Cassandra;

/** A snapshot of a cluster's schema. */
interface Schema
{
    /**
     * The keyspace with exactly this name.
     *
     * @param string $name
     * @return Keyspace|false
     */
    public function keyspace($name);

    /**
     * All keyspaces, by name.
     *
     * @return array<string, Keyspace>
     */
    public function keyspaces();
}
