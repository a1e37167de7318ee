<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Ring;

use Cassandra\Exception\ReadTimeoutException;
use Cassandra\Exception\TruncateException;
use Cassandra\Tests\Support\Expect;

final class ConsistencyLevelTest extends RingTestCase
{
    private const WRITE = 'INSERT INTO items (k, v) VALUES (1, 7)';

    public function testAQuorumWriteSurvivesOneReplicaDownAndAllDoesNot(): void
    {
        $this->start(3);
        $this->cluster->node(3)->stop();

        self::assertUnavailable('ALL', 3, 2, fn() => $this->via(1, 'ALL', self::WRITE));
        self::assertNull($this->valueOn(1, 'QUORUM'), 'An unavailable write is applied nowhere');
        $this->via(1, 'QUORUM', self::WRITE);
        self::assertSame(7, $this->valueOn(2, 'QUORUM'));
        self::assertSame(7, $this->valueOn(2, 'TWO'));
        self::assertUnavailable('THREE', 3, 2, fn() => $this->valueOn(1, 'THREE'));
        self::assertUnavailable('ALL', 3, 2, fn() => $this->via(1, 'ALL', 'SELECT * FROM items'));
        Expect::throws(TruncateException::class, 'level ALL', fn() => $this->via(1, 'ONE', 'TRUNCATE items'));

        $this->cluster->node(2)->kill();
        self::assertUnavailable('QUORUM', 2, 1, fn() => $this->via(1, 'QUORUM', self::WRITE));
        self::assertSame(7, $this->valueOn(1));
    }

    public function testLocalQuorumCarriesOnWithoutTheOtherDatacenterAndEachQuorumDoesNot(): void
    {
        $this->start(['east' => 3, 'west' => 3]);
        $this->via(1, 'EACH_QUORUM', 'INSERT INTO items (k, v) VALUES (1, 6)');
        $this->cluster->datacenter('west')->cutOff();

        $this->via(1, 'LOCAL_QUORUM', self::WRITE);
        self::assertSame(7, $this->valueOn(2, 'LOCAL_QUORUM'));
        $error = self::assertUnavailable('EACH_QUORUM', 2, 0, fn() => $this->via(1, 'EACH_QUORUM', self::WRITE));
        self::assertStringContainsString('in DC west', $error->getMessage());
        self::assertUnavailable('QUORUM', 4, 3, fn() => $this->via(1, 'QUORUM', self::WRITE));

        $this->cluster->resume();
        self::assertSame(7, $this->valueOn(5, 'LOCAL_QUORUM'));
    }

    public function testLocalLevelsCountNoRemoteReplica(): void
    {
        $this->start(['east' => 3, 'west' => 3]);
        $this->cluster->node(2)->pause();
        $this->cluster->node(3)->stop();

        self::assertWriteTimeout('LOCAL_QUORUM', 'SIMPLE', 2, 1, fn() => $this->via(1, 'LOCAL_QUORUM', self::WRITE));
        self::assertWriteTimeout('EACH_QUORUM', 'SIMPLE', 4, 3, fn() => $this->via(1, 'EACH_QUORUM', self::WRITE));
        self::assertSame(7, $this->valueOn(1, 'QUORUM'));
    }

    public function testASilentReplicaGivesTimeoutsWithTheirFields(): void
    {
        $this->start(3);
        $this->cluster->node(3)->pause();
        $two = self::WRITE . '; INSERT INTO items (k, v) VALUES (2, 7) APPLY BATCH';

        self::assertWriteTimeout('ALL', 'SIMPLE', 3, 2, fn() => $this->via(1, 'ALL', self::WRITE));
        self::assertSame(7, $this->valueOn(2, 'QUORUM'), 'A write that timed out stays where it arrived');
        self::assertWriteTimeout('ALL', 'BATCH', 3, 2, fn() => $this->via(1, 'ALL', "BEGIN BATCH {$two}"));
        self::assertWriteTimeout(
            'ALL',
            'UNLOGGED_BATCH',
            3,
            2,
            fn() => $this->via(1, 'ALL', "BEGIN UNLOGGED BATCH {$two}"),
        );
        self::assertWriteTimeout(
            'ALL',
            'COUNTER',
            3,
            2,
            fn() => $this->via(1, 'ALL', 'UPDATE counts SET n = n + 1 WHERE k = 1'),
        );
        $error = Expect::throws(ReadTimeoutException::class, 'only 2 responses', fn() => $this->valueOn(1, 'ALL'));
        self::assertSame([3, 2, true], [
            $error->getRequiredReplicas(),
            $error->getReceivedReplicas(),
            $error->isDataPresent(),
        ]);

        $this->cluster->node(2)->pause();
        self::assertWriteTimeout('ONE', 'BATCH_LOG', 1, 0, fn() => $this->via(1, 'ONE', "BEGIN BATCH {$two}"));
    }

    public function testASlowReplicaIsWaitedForOnlyWhenNeededAndOnlyUntilTheTimeout(): void
    {
        $this->start(3);
        $this->cluster->node(3)->slow(3600);

        $this->via(1, 'QUORUM', self::WRITE);
        self::assertSame(7, $this->valueOn(1, 'QUORUM'));
        self::assertWriteTimeout('ALL', 'SIMPLE', 3, 2, fn() => $this->via(1, 'ALL', self::WRITE));

        $this->cluster->node(3)->slow(0.008);
        $session = $this->cluster->node(1)->session($this->keyspace);
        $start = microtime(true);
        $session->execute(self::WRITE, ['consistency' => self::level('ALL')]);
        self::assertGreaterThanOrEqual(0.008, microtime(true) - $start);
    }

    public function testAnyIsMetByAHint(): void
    {
        $this->start(4);
        $replicas = $this->cluster->replicas($this->keyspace, 'items', 1);
        [$other] = array_values(array_diff([1, 2, 3, 4], array_column($replicas, 'number')));
        $this->cluster->group(...$replicas)->stop();

        self::assertUnavailable('ONE', 1, 0, fn() => $this->via($other, 'ONE', self::WRITE));
        $this->via($other, 'ANY', self::WRITE);

        $this->cluster->resume();
        self::assertSame(7, $this->valueOn($replicas[0]->number));
    }

    public function testAConditionalWriteNeedsAQuorumWhateverItsCommitLevel(): void
    {
        $this->start(3);
        $insert = fn(int $node): bool => $this->via($node, 'ONE', self::WRITE . ' IF NOT EXISTS')->wasApplied();

        $this->cluster->node(3)->isolate();
        self::assertUnavailable('SERIAL', 2, 1, static fn() => $insert(3));
        $this->cluster->node(2)->pause();
        self::assertWriteTimeout('SERIAL', 'CAS', 2, 1, static fn() => $insert(1));
        $this->cluster->node(2)->resume();
        self::assertTrue($insert(1));

        $this->cluster->dropHints();
        $this->cluster->resume();
        $this->cluster->node(1)->stop();
        self::assertNull($this->valueOn(3));
        self::assertFalse($insert(3));
        self::assertSame(7, $this->valueOn(3, 'SERIAL'));
    }

    public function testOneOfManyRacingConditionalWritesWins(): void
    {
        $this->start(3);
        $sessions = array_map(fn($node) => $node->session($this->keyspace), $this->cluster->nodes());
        $futures = [];
        foreach (range(0, 299) as $turn) {
            $cql = sprintf('INSERT INTO items (k, v) VALUES (%d, %d) IF NOT EXISTS', intdiv($turn, 3), $turn);
            $futures[] = $sessions[$turn % 3]->executeAsync($cql);
        }

        $winners = array_keys(array_filter($futures, static fn($future) => $future->get()->wasApplied()));
        $stored = array_column(
            iterator_to_array($this->via(
                1,
                'SERIAL',
                'SELECT v FROM items WHERE k IN (' . implode(',', range(0, 99)) . ')',
            )),
            'v',
        );
        self::assertSame($winners, $stored);
        self::assertCount(100, $stored);
    }

    public function testIncrementsOnBothSidesOfAPartitionAllCount(): void
    {
        $this->start(3);
        $this->cluster->node(3)->isolate();
        foreach ([1 => 1, 3 => 10, 2 => 100] as $node => $by) {
            $this->via($node, 'ONE', "UPDATE counts SET n = n + {$by} WHERE k = 1");
        }
        $this->cluster->resume();

        foreach ([1, 2, 3] as $node) {
            self::assertSame(111, $this->via($node, 'ONE', 'SELECT n FROM counts WHERE k = 1')->first()['n']->toInt());
        }
    }
}
