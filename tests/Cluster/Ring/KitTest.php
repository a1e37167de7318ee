<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Ring;

use Cassandra\Exception;
use Cassandra\Testing\Cluster;
use Cassandra\Testing\ServerError;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Process;
use InvalidArgumentException;
use PHPUnit\Framework\AssertionFailedError;
use RuntimeException;

final class KitTest extends RingTestCase
{
    private const WRITE = 'INSERT INTO items (k, v) VALUES (1, 7)';

    protected function setUp(): void
    {
        $this->start(3);
    }

    public function testARuleCanRaiseEveryServerError(): void
    {
        $errors = [
            0x0000 => ServerError::server(),
            0x0100 => ServerError::badCredentials(),
            0x1000 => ServerError::unavailable(),
            0x1001 => ServerError::overloaded(),
            0x1003 => ServerError::truncate(),
            0x1100 => ServerError::writeTimeout(),
            0x1200 => ServerError::readTimeout(),
            0x1300 => ServerError::readFailure(),
            0x1400 => ServerError::functionFailure('shop', 'tax', ['int']),
            0x1500 => ServerError::writeFailure(),
            0x1600 => ServerError::cdcWriteFailure(),
            0x1700 => ServerError::casWriteUnknown(),
            0x2000 => ServerError::syntax(),
            0x2100 => ServerError::unauthorized(),
            0x2200 => ServerError::invalid(),
            0x2300 => ServerError::configuration(),
            0x2400 => ServerError::alreadyExists('shop'),
            0x000A => ServerError::protocol(),
        ];
        foreach ($errors as $code => $error) {
            $this->cluster->on('insert')->fail($error);
            try {
                $this->via(1, 'ONE', self::WRITE);
                self::fail('Nothing was thrown for ' . dechex($code));
            } catch (Exception $thrown) {
                self::assertSame(dechex(0x02000000 | $code), dechex($thrown->getCode()), $thrown->getMessage());
            }
        }
        self::assertNull($this->valueOn(1, 'ALL'));
    }

    public function testAnErrorHasItsFieldsAndTheRequestsLevel(): void
    {
        $this->cluster->on()->fail(ServerError::unavailable(required: 5, alive: 4));
        $this->cluster->on()->fail(ServerError::writeTimeout(1, 2, 'BATCH_LOG', self::level('TWO')));

        self::assertUnavailable('QUORUM', 5, 4, fn() => $this->via(1, 'QUORUM', self::WRITE));
        self::assertWriteTimeout('TWO', 'BATCH_LOG', 2, 1, fn() => $this->via(1, 'QUORUM', self::WRITE));
    }

    public function testARuleMatchesByTextNodeAndCount(): void
    {
        $this->cluster->node(2)->on('INTO ITEMS', times: 2, after: 1)->fail(ServerError::invalid());
        $fails = function (int $node, string $cql): bool {
            try {
                return !$this->via($node, 'ONE', $cql);
            } catch (Exception\InvalidQueryException) {
                return true;
            }
        };

        $outcomes = array_map(
            $fails,
            [2, 1, 2, 2, 2, 2],
            [self::WRITE, self::WRITE, 'SELECT * FROM items', self::WRITE, self::WRITE, self::WRITE],
        );
        self::assertSame([false, false, false, true, true, false], $outcomes);

        $this->cluster->on(times: null)->fail(ServerError::invalid());
        $this->cluster->node(1)->clearRules();
        self::assertSame([false, true], array_map($fails, [1, 2], [self::WRITE, self::WRITE]));
    }

    public static function endings(): array
    {
        return [
            ['applyThenTimeOut', Exception\WriteTimeoutException::class, 7],
            ['hangUp', Exception\TimeoutException::class, null],
            ['applyThenHangUp', Exception\TimeoutException::class, 7],
        ];
    }

    /** @dataProvider endings */
    public function testAWriteThatFailsMayHaveBeenApplied(string $ending, string $exception, ?int $stored): void
    {
        $this->cluster->on('INSERT')->{$ending}();

        self::assertTrue(Expect::throws($exception, '', fn() => $this->via(1, 'ONE', self::WRITE))->isOutcomeUnknown());
        self::assertSame($stored, $this->valueOn(2));
    }

    public function testLaterRequestsOvertakeADelayedOrIgnoredOne(): void
    {
        $session = $this->cluster->node(1)->session($this->keyspace);
        $this->cluster->on('INSERT')->delay(3600);
        $this->cluster->on('DELETE')->ignore();
        $send = static fn(string $cql) => $session->executeAsync($cql, ['timeout' => 600]);
        $held = [$send(self::WRITE), $send('DELETE FROM items WHERE k = 1')];
        Expect::eventually(fn() => $this->cluster->countReceived() === 2, 'both have arrived');

        Expect::eventually(static fn() => count($session->execute('SELECT v FROM items')) === 1, 'the insert shows');
        self::assertSame([false, false], array_map(static fn($future) => $future->isReady(), $held));
        $this->cluster->node(1)->kill();
        foreach ($held as $future) {
            Expect::throws(Exception\TimeoutException::class, '', $future->get(...));
        }
    }

    public function testAnIgnoredWriteCanBeAppliedAllTheSame(): void
    {
        $session = $this->cluster->node(1)->session($this->keyspace);
        $this->cluster->on('INSERT')->applyThenIgnore();
        $future = $session->executeAsync(self::WRITE, ['timeout' => 600]);

        Expect::eventually(fn() => $this->valueOn(2) === 7, 'the insert shows');
        self::assertFalse($future->isReady());

        $this->cluster->node(1)->kill();
        Expect::throws(Exception\TimeoutException::class, '', $future->get(...));
    }

    public function testAPausedNodeAnswersOnceItResumes(): void
    {
        $session = $this->cluster->node(1)->session($this->keyspace);
        $this->cluster->node(1)->pause();
        $future = $session->executeAsync(self::WRITE, ['timeout' => 60]);

        Expect::throws(Exception\TimeoutException::class, '', static fn() => $future->get(0.05));
        self::assertNull($this->valueOn(2));
        $this->cluster->node(1)->resume();
        $future->get();
        self::assertSame(7, $this->valueOn(2));
    }

    public function testTheRecordHasEachRequestWithItsOptions(): void
    {
        $before = microtime(true);
        $cql = 'UPDATE items SET v = ? WHERE k = 1';
        $this->via(2, 'QUORUM', $cql, ['arguments' => [1], 'timestamp' => 42, 'page_size' => 9]);

        [$request] = $this->cluster->received();
        self::assertSame([2, 'EXECUTE', $cql, self::level('QUORUM'), 42, $this->keyspace, 9], [
            $request->node,
            $request->kind,
            $request->statement,
            $request->consistency,
            $request->timestamp,
            $request->keyspace,
            $request->pageSize,
        ]);
        self::assertGreaterThanOrEqual($before, $request->time);
        self::assertSame([1, 0], [$this->cluster->countReceived(), $this->cluster->node(1)->countReceived()]);
        self::assertSame(1, $this->cluster->countReceived('update', kind: 'PREPARE'));
        self::assertGreaterThan(0, $this->cluster->countReceived('system.local', internal: true));
        self::assertGreaterThan(0, $this->cluster->node(2)->connectionsAccepted());

        $this->cluster->assertReceived('update items', times: 1, consistency: self::level('QUORUM'));
        try {
            $this->cluster->assertReceived('update items', consistency: self::level('ALL'));
        } catch (AssertionFailedError $failure) {
            $message = $failure->getMessage();
        }
        self::assertStringContainsString("node 2: EXECUTE at QUORUM: {$cql}", $message ?? 'The assertion held');
        $this->cluster->clearReceived();
        self::assertSame([], $this->cluster->received());
    }

    public function testANodeForgetsItsPreparedStatements(): void
    {
        $session = $this->cluster->node(1)->session($this->keyspace);
        $statement = $session->prepare(self::WRITE);
        $this->cluster->node(1)->forgetPreparedStatements();

        $session->execute($statement);
        self::assertSame(2, $this->cluster->countReceived('INSERT', kind: 'PREPARE'));
    }

    public function testTheClockMovesPastATimeToLive(): void
    {
        $this->via(1, 'ALL', self::WRITE . ' USING TTL 3600');

        $this->cluster->advanceClock(3000);
        self::assertSame(7, $this->valueOn(2));
        $this->cluster->advanceClock(600);
        self::assertNull($this->valueOn(2));
    }

    public function testResetUndoesDataSchemaFaultsRulesAndTime(): void
    {
        $this->via(1, 'ALL', 'DROP TABLE notes');
        $this->cluster->node(2)->stop();
        $this->cluster->node(3)->pause();
        $this->via(1, 'ONE', self::WRITE);
        $this->cluster->on(times: null)->hangUp();
        $this->cluster->advanceClock(86400);

        $this->cluster->reset();

        self::assertSame([0, 0], [$this->cluster->hints(), $this->cluster->countReceived()]);
        self::assertNull($this->valueOn(2, 'ALL'));
        self::assertCount(0, $this->via(3, 'ALL', 'SELECT * FROM notes'));
        self::assertEqualsWithDelta(
            time(),
            $this->via(1, 'ONE', 'SELECT toTimestamp(now()) AS t FROM system.local')->first()['t']->time(),
            3600,
        );
    }

    public function testAStoppedNodeRefusesConnections(): void
    {
        $node = $this->cluster->node(2);
        $socket = fsockopen($node->host(), $node->port());
        Expect::eventually(
            static fn() => $node->connectionsAccepted() > 0 && $node->connectionsOpen() > 0,
            'it is accepted',
        );

        $node->stop();

        self::assertSame(0, $node->connectionsOpen());
        self::assertSame('', fread($socket, 1));
        self::assertFalse(@fsockopen($node->host(), $node->port()));
    }

    public function testNoClusterOutlivesAKilledProcess(): void
    {
        $process = Process::php(Process::loadKit() . <<<'PHP'
            $cluster = Cassandra\Testing\Cluster::start(2);
            echo $cluster->node(2)->address();
            exec('kill -9 ' . getmypid());
            PHP);

        self::assertSame(137, $process->status, $process->stderr);
        self::assertStringStartsWith('127.0.0.', $process->stdout);
        Expect::eventually(static fn() => !@stream_socket_client("tcp://{$process->stdout}"), 'the cluster is gone');
    }

    public function testMistakesAreNamed(): void
    {
        $cluster = $this->cluster;

        Expect::throws(InvalidArgumentException::class, 'Node 4 is not in the ring', static fn() => $cluster->node(4));
        Expect::throws(InvalidArgumentException::class, "no datacenter 'west'", static fn() => $cluster->datacenter(
            'west',
        ));
        Expect::throws(InvalidArgumentException::class, 'not negative', static fn() => $cluster->slow(-1));
        Expect::throws(RuntimeException::class, 'unknown write type', static fn() => $cluster->on()->applyThenTimeOut(
            'BIG',
        ));
        Expect::throws(RuntimeException::class, 'has 1 column(s), but 2 given', fn() => $cluster->replicas(
            $this->keyspace,
            'items',
            1,
            2,
        ));
        Expect::throws(RuntimeException::class, '--nodes', static fn() => Cluster::start(0));
    }
}
