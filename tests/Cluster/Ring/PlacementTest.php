<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Ring;

use Cassandra\Testing\Cluster;
use Cassandra\Testing\Node;
use Cassandra\Tests\Support\Expect;
use RuntimeException;

final class PlacementTest extends RingTestCase
{
    private const ROWS = 200;

    public function testEachNodeHoldsJustItsReplicasAsNodesJoinAndLeave(): void
    {
        $this->start(5);
        $session = $this->cluster->node(1)->session($this->keyspace);
        foreach (range(1, self::ROWS) as $key) {
            $session->execute('INSERT INTO items (k, v) VALUES (?, 1)', ['arguments' => [$key]]);
        }
        $this->assertPlaced();

        $sixth = $this->cluster->join();
        self::assertGreaterThan(0, $sixth->storedPartitions($this->keyspace, 'items'));
        $this->assertPlaced();

        $this->cluster->node(2)->leave();
        $this->cluster->node(3)->restartAt();
        self::assertSame([1, 3, 4, 5, 6], array_column($this->cluster->nodes(), 'number'));
        $this->assertPlaced();
    }

    public function testDataDoesNotMoveWhileANodeIsDown(): void
    {
        $this->start(5);
        $this->cluster->node(2)->stop();

        Expect::throws(RuntimeException::class, 'Data cannot move', fn() => $this->cluster->join());
        Expect::throws(RuntimeException::class, 'Data cannot move', fn() => $this->cluster->node(1)->leave());
        self::assertCount(5, $this->cluster->nodes());
    }

    public function testReplicasAreSpreadOverRacksInEachDatacenter(): void
    {
        $this->start(['east' => ['a', 'a', 'b', 'b', 'c'], 'west' => 2]);

        foreach (range(1, 30) as $key) {
            $places = array_map(
                static fn($node) => "{$node->datacenter}/{$node->rack}",
                $this->cluster->replicas($this->keyspace, 'items', $key),
            );
            self::assertEqualsCanonicalizing(['east/a', 'east/b', 'east/c', 'west/rack1', 'west/rack1'], $places);
        }
    }

    public function testGivenTokensDecideThePlacement(): void
    {
        // The token of 200 is 1543354510515183773, and a range includes its end.
        $tokens = [
            '--initial-token=-5,1543354510515183772',
            '--initial-token=7297452126230313551',
            '--initial-token=1543354510515183773',
        ];
        $cluster = Cluster::start(3, options: $tokens);
        $cluster
            ->session()
            ->execute("CREATE KEYSPACE shop WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 2}");
        $cluster->session()->execute('CREATE TABLE shop.items (k int PRIMARY KEY)');

        self::assertSame([3, 2], array_column($cluster->replicas('shop', 'items', 200), 'number'));
        self::assertSame([1, 3], array_column($cluster->replicas('shop', 'items', -1), 'number'));
    }

    public function testNodesMayShareAnAddress(): void
    {
        $cluster = Cluster::start(3, options: ['--shared-address']);
        $cluster->join();
        $peers = iterator_to_array($cluster->node(1)->session()->execute('SELECT * FROM system.peers_v2'));
        $addresses = array_map(static fn(array $peer) => "{$peer['native_address']}:{$peer['native_port']}", $peers);

        self::assertSame(
            array_map(static fn(int $node) => "127.0.0.1:{$cluster->node($node)->port()}", [2, 3, 4]),
            $addresses,
        );
        self::assertCount(3, array_unique($addresses));
    }

    public function testAPropertiesFileGivesTheTopology(): void
    {
        $file = tmpfile();
        fwrite($file, "# Two sites\n127.0.0.1=east:a\n127.0.0.7=west:b\ndefault=east:a\n");
        $node = Node::start(['--topology', stream_get_meta_data($file)['uri']]);

        $session = $node->builder()->withContactPointsOnly()->build()->connect();
        $peers = $session->execute('SELECT native_address, native_port, data_center, rack FROM system.peers_v2');
        self::assertSame(
            ["127.0.0.7 {$node->port} west b"],
            array_map(static fn(array $peer) => implode(' ', $peer), iterator_to_array($peers)),
        );
    }

    private function assertPlaced(): void
    {
        [$expected, $stored] = [[], []];
        foreach (range(1, self::ROWS) as $key) {
            array_push($expected, ...array_column($this->cluster->replicas($this->keyspace, 'items', $key), 'number'));
        }
        foreach ($this->cluster->nodes() as $node) {
            $stored[$node->number] = $node->storedPartitions($this->keyspace, 'items');
            self::assertCount(self::ROWS, $this->via($node->number, 'ONE', 'SELECT k FROM items'));
            self::assertCount(
                count($this->cluster->nodes()) - 1,
                $this->via($node->number, 'ONE', 'SELECT * FROM system.peers'),
            );
        }
        self::assertEquals(array_count_values($expected), $stored);
        self::assertSame(3 * self::ROWS, array_sum($stored));
    }
}
