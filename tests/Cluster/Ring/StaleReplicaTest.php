<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Ring;

use Cassandra\Tests\Support\Expect;
use RuntimeException;

final class StaleReplicaTest extends RingTestCase
{
    private const HINT_WINDOW = 3 * 3600;

    public static function changesAndRemedies(): iterable
    {
        $changes = [
            'an update' => ['UPDATE events SET tags = {2} WHERE k = 1 AND c = 1', [[1, [2]], [2, [1]]]],
            'a deleted element' => ['UPDATE events SET tags = tags - {1} WHERE k = 1 AND c = 1', [[1, null], [2, [1]]]],
            'a deleted row' => ['DELETE FROM events WHERE k = 1 AND c = 1', [[2, [1]]]],
            'a deleted range' => ['DELETE FROM events WHERE k = 1 AND c > 1', [[1, [1]]]],
            'a deleted partition' => ['DELETE FROM events WHERE k = 1', []],
        ];
        foreach ($changes as $change => $arguments) {
            foreach (['a hint', 'a quorum read', 'a quorum scan', 'repair'] as $remedy) {
                yield "{$change}, by {$remedy}" => [...$arguments, $remedy];
            }
        }
    }

    /** @dataProvider changesAndRemedies */
    public function testAReplicaCatchesUpAndNothingDeletedComesBack(
        string $change,
        array $expected,
        string $remedy,
    ): void {
        $this->start(3);
        $this->via(1, 'ALL', 'INSERT INTO events (k, c, tags) VALUES (1, 1, {1}) USING TIMESTAMP 1');
        $this->via(1, 'ALL', 'INSERT INTO events (k, c, tags) VALUES (1, 2, {1}) USING TIMESTAMP 1');
        $this->cluster->node(3)->stop();
        $this->cluster->advanceClock($remedy === 'a hint' ? self::HINT_WINDOW - 600 : self::HINT_WINDOW);
        $this->via(1, 'QUORUM', $change);
        self::assertSame($remedy === 'a hint' ? 1 : 0, $this->cluster->node(1)->hints());

        $this->cluster->node(3)->resume();
        if ($remedy !== 'a hint') {
            self::assertSame([[1, [1]], [2, [1]]], $this->events(3, 'ONE'), 'After the window no hint mends it');
        }
        match ($remedy) {
            'a hint' => self::assertSame(0, $this->cluster->hints()),
            'a quorum read' => self::assertSame($expected, $this->events(3, 'QUORUM')),
            'a quorum scan' => self::assertSame($expected, $this->events(3, 'QUORUM', '')),
            'repair' => $this->cluster->node(3)->repair(),
        };

        foreach ([3, 1, 2] as $node) {
            self::assertSame($expected, $this->events($node, 'ONE'), "On node {$node}");
        }
    }

    public static function wideDeletions(): iterable
    {
        yield 'a partition' => ['DELETE FROM events USING TIMESTAMP 5 WHERE k = 1'];
        yield 'a range' => ['DELETE FROM events USING TIMESTAMP 5 WHERE k = 1 AND c > 1'];
    }

    /** @dataProvider wideDeletions */
    public function testAReadCopiesATombstoneThatHidesNothingYet(string $deletion): void
    {
        $this->start(3);
        $this->via(1, 'ALL', 'INSERT INTO events (k, c, tags) VALUES (1, 1, {1}) USING TIMESTAMP 9');
        $this->cluster->node(3)->isolate();
        $this->via(1, 'QUORUM', $deletion);
        $this->cluster->dropHints();
        $this->cluster->resume();

        $this->events(3, 'QUORUM');
        $this->via(1, 'ALL', 'INSERT INTO events (k, c) VALUES (1, 2) USING TIMESTAMP 1');

        self::assertSame([[1, [1]]], $this->events(3, 'ONE'));
    }

    public function testHintsWaitForTheNodeThatHoldsThem(): void
    {
        $this->start(3);
        $this->cluster->node(3)->stop();
        $this->via(1, 'QUORUM', 'INSERT INTO items (k, v) VALUES (1, 7)');
        $this->cluster->node(1)->stop();

        $this->cluster->node(3)->resume();
        self::assertNull($this->valueOn(3));
        $this->cluster->node(1)->resume();
        self::assertSame(7, $this->valueOn(3));
    }

    public function testWithoutReadRepairAQuorumReadIsRightButMendsNothing(): void
    {
        $this->start(3);
        $this->via(1, 'ALL', "ALTER TABLE items WITH read_repair = 'NONE'");
        $this->cluster->node(3)->isolate();
        $this->via(1, 'QUORUM', 'INSERT INTO items (k, v) VALUES (1, 7)');
        $this->cluster->dropHints();
        $this->cluster->resume();

        self::assertSame(7, $this->valueOn(3, 'QUORUM'));
        self::assertNull($this->valueOn(3));
    }

    public function testRepairNeedsEveryReplica(): void
    {
        $this->start(3);
        $this->cluster->node(3)->stop();

        Expect::throws(RuntimeException::class, 'Endpoint not alive', fn() => $this->cluster->node(1)->repair());
    }

    public function testSmallPagesOverReplicasThatEachMissedSomethingGiveEveryLiveRowOnce(): void
    {
        $this->start(5);
        $this->via(1, 'ALL', "ALTER TABLE events WITH read_repair = 'NONE'");
        mt_srand(1);
        $live = [];
        foreach ([1, 2, 3, 4, 5] as $absent) {
            $this->cluster->node($absent)->isolate();
            $session = $this->cluster->node(($absent % 5) + 1)->session($this->keyspace);
            foreach (range(1, 60) as $step) {
                [$k, $c, $using] = [mt_rand(1, 20), mt_rand(1, 6), 'USING TIMESTAMP ' . (($absent * 100) + $step)];
                $live["{$k}/{$c}"] = mt_rand(0, 2) > 0;
                $session->execute(
                    $live["{$k}/{$c}"]
                        ? "INSERT INTO events (k, c) VALUES ({$k}, {$c}) {$using}"
                        : "DELETE FROM events {$using} WHERE k = {$k} AND c = {$c}",
                    ['consistency' => self::level('QUORUM')],
                );
            }
            $this->cluster->dropHints();
            $this->cluster->resume();
        }

        foreach ([1, 2, 3, 7, 1000] as $size) {
            $rows = $this->via(($size % 5) + 1, 'QUORUM', 'SELECT k, c FROM events', ['page_size' => $size])->stream();
            $seen = array_map(static fn(array $row) => implode('/', $row), iterator_to_array($rows, false));
            self::assertEqualsCanonicalizing(array_keys(array_filter($live)), $seen, "In pages of {$size}");
        }
    }

    private function events(int $node, string $level, string $where = 'WHERE k = 1'): array
    {
        $rows = iterator_to_array($this->via($node, $level, "SELECT c, tags FROM events {$where}"));

        return array_map(static fn(array $row) => [$row['c'], $row['tags']?->values()], $rows);
    }
}
