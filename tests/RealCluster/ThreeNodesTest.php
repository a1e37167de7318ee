<?php

declare(strict_types=1);

namespace Cassandra\Tests\RealCluster;

use Cassandra;
use Cassandra\Exception\UnavailableException;
use Cassandra\Session;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Process;
use PHPUnit\Framework\TestCase;

/** Runs under scripts/test-cluster, which starts the nodes. */
final class ThreeNodesTest extends TestCase
{
    private static array $nodes;

    private static Session $session;

    public static function setUpBeforeClass(): void
    {
        self::$nodes = explode(' ', (string) getenv('CASSANDRA_TEST_CLUSTER'));
        self::assertCount(3, self::$nodes, 'Run this test with scripts/test-cluster');
        $builder = Cassandra::cluster()->withContactPoints(self::$nodes[0])->withLatencyAwareRouting(false);
        self::$session = $builder->withRequestTimeout(60)->build()->connect();
        self::awaitCoordinators(self::$nodes);
    }

    public static function replications(): iterable
    {
        yield ['simple', "'class': 'SimpleStrategy', 'replication_factor': 1"];
        yield ['networked', "'class': 'NetworkTopologyStrategy', 'datacenter1': 2"];
    }

    /** @dataProvider replications */
    public function testRequestsGoToTheReplicasThatNodetoolNames(string $keyspace, string $replication): void
    {
        // Each statement may go to another node, which must have heard of the one before.
        self::$session->execute("CREATE KEYSPACE {$keyspace} WITH replication = {{$replication}}");
        self::$session->execute("CREATE TABLE {$keyspace}.pairs (a text, b int, PRIMARY KEY ((a, b)))");
        $read = self::$session->prepare("SELECT * FROM {$keyspace}.pairs WHERE a = ? AND b = ?");

        foreach (range(1, 8) as $b) {
            $a = str_repeat('key', $b);
            $coordinator = static fn() => strtok(
                self::$session->execute($read, ['arguments' => [$a, -$b]])->coordinator(),
                ':',
            );
            $replicas = self::replicas($keyspace, 'pairs', "{$a}:-{$b}");

            self::assertEqualsCanonicalizing($replicas, array_unique(array_map($coordinator, range(1, 12))));
        }
    }

    public function testQuorumsCarryOnWhileANodeIsKilledAndItIsUsedAgainWhenItIsBack(): void
    {
        $session = self::$session;
        $session->execute(
            "CREATE KEYSPACE safe WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3}",
        );
        $session->execute('CREATE TABLE safe.items (k int PRIMARY KEY)');
        $insert = static fn(int $k, int $level) => $session->execute('INSERT INTO safe.items (k) VALUES (?)', [
            'arguments' => [$k],
            'consistency' => $level,
            'idempotent' => true,
        ]);

        foreach (range(1, 300) as $k) {
            // The first node has the control connection too.
            if ($k === 100) {
                self::cassandra('kill', self::$nodes[0]);
            }
            $insert($k, Cassandra::CONSISTENCY_QUORUM);
        }
        self::awaitCoordinators(array_slice(self::$nodes, 1));
        Expect::eventually(
            static function () use ($insert): bool {
                try {
                    return !$insert(1, Cassandra::CONSISTENCY_ALL);
                } catch (Cassandra\Exception\RuntimeException $failure) {
                    return $failure instanceof UnavailableException && $failure->getAliveReplicas() === 2;
                }
            },
            'the others know that the node is down',
            120,
        );

        self::cassandra('revive', self::$nodes[0]);

        self::awaitCoordinators(self::$nodes);
        self::assertCount(300, $session->execute('SELECT k FROM safe.items', [
            'consistency' => Cassandra::CONSISTENCY_QUORUM,
        ]));
    }

    public function testAScanGivesEveryRowOnceThoughANodeIsKilled(): void
    {
        $session = self::$session;
        $session->execute(
            "CREATE KEYSPACE scanned WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 2}",
        );
        $session->execute('CREATE TABLE scanned.items (k int PRIMARY KEY)');
        $session->executeMany(
            'INSERT INTO scanned.items (k) VALUES (?)',
            array_chunk(range(1, 600), 1),
            [
                'consistency' => Cassandra::CONSISTENCY_ALL,
            ],
            concurrency: 8,
        );
        $replicasByKey = [];
        foreach ($session->tokenRanges('scanned.items') as $range) {
            foreach ($session->scan('scanned.items', ranges: [$range]) as ['k' => $k]) {
                $replicasByKey[$k] = array_map(static fn(string $node) => strtok($node, ':'), $range['replicas']);
            }
        }
        foreach (range(1, 4) as $k) {
            self::assertEqualsCanonicalizing(self::replicas('scanned', 'items', "{$k}"), $replicasByKey[$k]);
        }

        $keys = [];
        foreach ($session->scan('scanned.items', options: ['page_size' => 3]) as $index => $row) {
            $keys[] = $row['k'];
            if ($index === 100) {
                self::cassandra('kill', self::$nodes[1]);
            }
        }
        self::cassandra('revive', self::$nodes[1]);
        self::awaitCoordinators(self::$nodes);

        sort($keys);
        self::assertSame(range(1, 600), $keys);
    }

    /** The addresses that nodetool gives for a partition. */
    private static function replicas(string $keyspace, string $table, string $key): array
    {
        $endpoints = self::cassandra('nodetool', self::$nodes[0], 'getendpoints', $keyspace, $table, $key);
        preg_match_all('/^127\.0\.0\.\d$/m', $endpoints, $replicas);

        return $replicas[0];
    }

    private static function awaitCoordinators(array $nodes): void
    {
        $coordinator = static fn() => self::$session->execute('SELECT key FROM system.local')->coordinator();
        Expect::eventually(
            static function () use ($coordinator, $nodes): bool {
                $seen = array_unique(array_map($coordinator, range(1, 6)));

                return sort($seen) && $seen === $nodes;
            },
            'the coordinators are ' . implode(', ', $nodes),
            120,
        );
    }

    private static function cassandra(string ...$arguments): string
    {
        $process = Process::run([dirname(__DIR__, 2) . '/scripts/cassandra', ...$arguments]);
        self::assertSame(0, $process->status, $process->stderr);

        return $process->stdout;
    }
}
