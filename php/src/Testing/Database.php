<?php

declare(strict_types=1);

namespace Cassandra\Testing;

use Cassandra\Cluster\Builder;
use Cassandra\DefaultSession;
use Cassandra\Testing\Database\BundledDatabase;
use Cassandra\Testing\Database\ExternalDatabase;
use Cassandra\Testing\Database\Script;
use RuntimeException;

/** A keyspace for tests, with its schema and fixtures: on a cluster of its own, or on the server in CASSANDRA_TEST_HOST. */
abstract class Database
{
    private const MOST_REPLICAS = 3;

    /** Each has a process, or a keyspace on a server. */
    private const MOST_KEPT = 8;

    /** @var array<string, self> by their settings, the one last used at the end */
    private static array $kept = [];

    /** A name that no other run has. It has three replicas in each datacenter, or as many as that has nodes. */
    public readonly string $keyspace;

    protected function __construct(
        protected readonly Script $script,
    ) {
        $this->keyspace = 'test_' . bin2hex(random_bytes(8));
    }

    /**
     * The database with these settings, clean. It is made once, and reset on later calls.
     *
     * @param string|list<string> $schema `.cql` files that name no keyspace
     * @param string|list<string> $fixtures more such files, run after the schema
     * @param int|array<string, int|list<string>> $nodes as for Cluster::start(), and ignored on a real server
     * @param float|null $timeout likewise
     */
    public static function fresh(
        string|array $schema = [],
        string|array $fixtures = [],
        int|array $nodes = 1,
        ?float $timeout = null,
    ): self {
        if (!extension_loaded('cassandra')) {
            throw new RuntimeException(
                'The cassandra extension is not loaded in ' . PHP_BINARY . ': enable it in php.ini',
            );
        }
        $files = [...((array) $schema), ...((array) $fixtures)];
        $server = trim((string) getenv('CASSANDRA_TEST_HOST'));
        $settings = serialize([$files, $server === '' ? [$nodes, $timeout] : $server]);
        $database = self::$kept[$settings] ?? null;
        unset(self::$kept[$settings]);
        if ($database === null || !$database->reset()) {
            $script = Script::read($files);
            $database = $server === ''
                ? new BundledDatabase($script, Cluster::start($nodes, $timeout))
                : new ExternalDatabase($script, $server);
        }
        self::$kept = array_slice([...self::$kept, $settings => $database], -self::MOST_KEPT);

        return $database;
    }

    /** A session in the keyspace, with the driver's default settings. */
    abstract public function session(): DefaultSession;

    /** A new cluster builder that points at the server, for a session with other settings. */
    abstract public function builder(): Builder;

    /** The server and the keyspace as a URL for `withUrl()`, for an application that makes its own session. */
    public function url(): string
    {
        return 'cassandra://' . implode(',', $this->addresses()) . "/{$this->keyspace}";
    }

    /** The cluster, for faults and the record of requests. On a real server it skips the PHPUnit test instead. */
    abstract public function cluster(): Cluster;

    /** @return list<string> the contact points */
    abstract protected function addresses(): array;

    /** Returns to the state just after the files were run, and tells whether that was possible. */
    abstract protected function reset(): bool;

    /** @param list<string> $datacenters that of each node */
    protected function createKeyspace(DefaultSession $session, array $datacenters): void
    {
        $replication = "'class': 'NetworkTopologyStrategy'";
        foreach (array_count_values($datacenters) as $name => $nodes) {
            $replication .= sprintf(", '%s': %d", strtr("{$name}", ["'" => "''"]), min($nodes, self::MOST_REPLICAS));
        }
        $session->execute("CREATE KEYSPACE {$this->keyspace} WITH replication = {{$replication}}", ['timeout' => 60]);
    }
}
