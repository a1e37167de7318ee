<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Client;

use Cassandra\Cluster\Builder;
use Cassandra\Session;
use Cassandra\Testing\Cluster;
use Cassandra\Tests\Support\Expect;
use PHPUnit\Framework\TestCase;

/** Tests of the client on a bundled cluster of their own, with a keyspace `shop` and a few tables. */
abstract class ClientTestCase extends TestCase
{
    protected const READ = 'SELECT v FROM items WHERE k = ?';

    protected const WRITE = 'UPDATE items SET v = ? WHERE k = ?';

    protected const INCREMENT = 'UPDATE counts SET n = n + 1 WHERE k = ?';

    protected Cluster $cluster;

    protected function tearDown(): void
    {
        unset($this->cluster);
    }

    /** Every datacenter holds this many replicas. */
    protected function start(int|array $nodes, int $replicas, ?float $timeout = null): void
    {
        $this->cluster = Cluster::start($nodes, timeout: $timeout);
        $session = $this->cluster->builder()->build()->connect();
        $replication = "{'class': 'NetworkTopologyStrategy', 'replication_factor': {$replicas}}";
        $session->execute("CREATE KEYSPACE shop WITH replication = {$replication}");
        $session->execute('CREATE TABLE shop.items (k int PRIMARY KEY, v int)');
        $session->execute('CREATE TABLE shop.pairs (a text, b int, v int, PRIMARY KEY ((a, b)))');
        $session->execute('CREATE TABLE shop.counts (k int PRIMARY KEY, n counter)');
        $session->close();
    }

    /** Latency is left out of the ranking, since a busy machine makes any node look slow now and then. */
    protected function builder(): Builder
    {
        return $this->cluster->builder()->withLatencyAwareRouting(false);
    }

    /** Connects, and sends requests until this many nodes have answered one. */
    protected function warm(Builder $builder, int $nodes): Session
    {
        $session = $builder->build()->connect('shop');
        $seen = [];
        Expect::eventually(static function () use ($session, $nodes, &$seen): bool {
            $seen[$session->execute('SELECT v FROM items LIMIT 1')->coordinator()] = true;

            return count($seen) >= $nodes;
        }, "{$nodes} nodes have answered");
        $this->cluster->clearReceived();

        return $session;
    }

    /** The numbers of the nodes that answer a run of reads, each once and in order. */
    protected function coordinators(Session $session, array $options = [], ?int $key = null): array
    {
        $numbers = [];
        foreach ($this->cluster->nodes() as $node) {
            $numbers[$node->address()] = $node->number;
        }
        $read = static fn(int $k) => $session->execute(self::READ, ['arguments' => [$key ?? $k]] + $options);
        $seen = array_unique(array_map(static fn(int $k) => $numbers[$read($k)->coordinator()], range(1, 120)));
        sort($seen);

        return $seen;
    }

    protected function eventuallyCoordinators(array $numbers, Session $session, array $options = []): void
    {
        $holds = fn() => $this->coordinators($session, $options) === $numbers;
        Expect::eventually($holds, 'the coordinators are ' . implode(', ', $numbers));
    }

    /** The numbers of the nodes that have received a statement with this text, in the order of its arrival. */
    protected function receivers(string $text): array
    {
        return array_column($this->cluster->received($text), 'node');
    }
}
