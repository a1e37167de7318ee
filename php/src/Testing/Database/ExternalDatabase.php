<?php

declare(strict_types=1);

namespace Cassandra\Testing\Database;

use Cassandra;
use Cassandra\Cluster\Builder;
use Cassandra\DefaultSession;
use Cassandra\Testing\Cluster;
use Cassandra\Testing\Control;
use Cassandra\Testing\Database;
use PHPUnit\Framework\Assert;

/**
 * A keyspace on a server that is not ours. It is dropped with this object, and no other is touched.
 *
 * @internal
 */
final class ExternalDatabase extends Database
{
    private readonly DefaultSession $administrator;

    private readonly int|false $owner;

    private readonly string $definition;

    private ?DefaultSession $session = null;

    protected function __construct(
        Script $script,
        private readonly string $server,
    ) {
        parent::__construct($script);
        $this->owner = getmypid();
        $this->administrator = $this->builder()->build()->connect();
        $this->createKeyspace($this->administrator, $this->datacenters());
        try {
            $script->run($this->session(), withSchema: true);
        } catch (\RuntimeException $error) {
            // An object whose constructor throws is never destructed.
            $this->drop();

            throw $error;
        }
        $this->definition = $this->definition();
    }

    public function __destruct()
    {
        if ($this->owner === getmypid()) {
            $this->drop();
        }
    }

    public function session(): DefaultSession
    {
        return $this->session ??= $this->builder()->build()->connect($this->keyspace);
    }

    public function builder(): Builder
    {
        return Control::builder($this->server);
    }

    public function cluster(): Cluster
    {
        Assert::markTestSkipped(
            "This test controls the nodes of a bundled cluster, but CASSANDRA_TEST_HOST names {$this->server}.",
        );
    }

    protected function addresses(): array
    {
        return [$this->server];
    }

    /** Not once a test has changed the schema. */
    protected function reset(): bool
    {
        if ($this->definition() !== $this->definition) {
            return false;
        }
        // The last test may have closed its session, or pointed it at another keyspace.
        $this->session = null;
        foreach ($this->schemaRows('tables', 'table_name') as ['table_name' => $table]) {
            $this->administrator->execute("TRUNCATE {$this->keyspace}.\"{$table}\"", ['timeout' => 60]);
        }
        $this->script->run($this->session(), withSchema: false);

        return true;
    }

    private function drop(): void
    {
        $this->administrator->execute("DROP KEYSPACE IF EXISTS {$this->keyspace}", ['timeout' => 60]);
    }

    private function definition(): string
    {
        $tables = ['keyspaces', 'tables', 'columns', 'types', 'indexes', 'views', 'functions', 'aggregates'];

        return serialize(array_map(fn(string $table): array => $this->schemaRows($table, 'JSON *'), $tables));
    }

    /** @return list<array<string, string>> */
    private function schemaRows(string $table, string $columns): array
    {
        $cql = "SELECT {$columns} FROM system_schema.{$table} WHERE keyspace_name = '{$this->keyspace}'";
        /** @var list<array<string, string>> */
        return iterator_to_array($this->administrator->execute($cql, ['page_size' => 1_000_000]), false);
    }

    /** @return list<string> */
    private function datacenters(): array
    {
        // Both tables must come from the same node.
        $node = $this->builder()->withContactPointsOnly()->build()->connect();
        $rows = [...$node->execute('SELECT data_center FROM system.local')];
        try {
            $rows = [...$rows, ...$node->execute('SELECT data_center FROM system.peers_v2')];
        } catch (Cassandra\Exception\InvalidQueryException) {
            $rows = [...$rows, ...$node->execute('SELECT data_center FROM system.peers')];
        }

        /** @var list<array{data_center: string}> $rows */
        return array_column($rows, 'data_center');
    }
}
