<?php

declare(strict_types=1);

namespace Cassandra\Testing;

use WeakReference;

/** For a PHPUnit test case, of version 9 or later. */
trait UsesCassandra
{
    /**
     * PHPUnit makes an object for each test, so these are this test's. It may keep that object, which must keep no cluster.
     *
     * @var array<string, WeakReference<Database>>
     */
    private array $cassandraDatabases = [];

    /**
     * A running cluster with a keyspace that holds just what the files put there. The first call in a test cleans it.
     *
     * @param string|list<string> $schema `.cql` files that name no keyspace
     * @param string|list<string> $fixtures more such files, run after the schema
     * @param int|array<string, int|list<string>> $nodes how many nodes; or for each datacenter, how many or their racks
     * @param float|null $timeout how many seconds a coordinator waits for replicas; by default as long as Cassandra
     */
    protected function cassandra(
        string|array $schema = [],
        string|array $fixtures = [],
        int|array $nodes = 1,
        ?float $timeout = null,
    ): Database {
        $settings = serialize([$schema, $fixtures, $nodes, $timeout]);
        $database = ($this->cassandraDatabases[$settings] ?? null)?->get() ?? Database::fresh(
            $schema,
            $fixtures,
            $nodes,
            $timeout,
        );
        $this->cassandraDatabases[$settings] = WeakReference::create($database);

        return $database;
    }
}
