<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Client;

use Cassandra;
use Cassandra\BatchStatement;
use Cassandra\Exception;
use Cassandra\RetryPolicy;
use Cassandra\Session;
use Cassandra\Testing\ServerError;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Process;
use Cassandra\TimestampGenerator;

final class RetryTest extends ClientTestCase
{
    private Session $session;

    protected function setUp(): void
    {
        $this->start(3, replicas: 3);
        $this->session = $this->warm($this->builder(), 3);
    }

    /** The error that every attempt gets, the options, and the attempts and nodes that it then takes. */
    public static function errors(): iterable
    {
        $write = ['arguments' => [1, 1]];
        $safe = $write + ['idempotent' => true];
        $fallthrough = $safe + ['retry_policy' => new RetryPolicy\Fallthrough()];

        yield 'bootstrapping' => [ServerError::bootstrapping(), $write, 3, 3];
        yield 'bootstrapping, falling through' => [ServerError::bootstrapping(), $fallthrough, 3, 3];
        yield 'unavailable' => [ServerError::unavailable(2, 1), $write, 2, 2];
        yield 'unavailable, falling through' => [ServerError::unavailable(2, 1), $fallthrough, 1, 1];
        yield 'data missing' => [ServerError::readTimeout(2, 2, false), $safe, 2, 1];
        yield 'replicas missing' => [ServerError::readTimeout(1, 2, true), $safe, 1, 1];
        yield 'write timeout' => [ServerError::writeTimeout(0, 1), $safe, 1, 1];
        yield 'batch log timeout' => [ServerError::writeTimeout(0, 1, 'BATCH_LOG'), $write, 1, 1];
        yield 'batch log timeout, idempotent' => [ServerError::writeTimeout(0, 1, 'BATCH_LOG'), $safe, 2, 1];
        yield 'overloaded' => [ServerError::overloaded(), $write, 1, 1];
        yield 'overloaded, idempotent' => [ServerError::overloaded(), $safe, 3, 3];
        yield 'server error' => [ServerError::server(), $write, 1, 1];
        yield 'server error, idempotent' => [ServerError::server(), $safe, 3, 3];
        yield 'server error, falling through' => [ServerError::server(), $fallthrough, 1, 1];
        yield 'invalid' => [ServerError::invalid(), $safe, 1, 1];
    }

    /** @dataProvider errors */
    public function testAnErrorIsRetriedByThePolicyWithOneTimestamp(
        ServerError $error,
        array $options,
        int $attempts,
        int $nodes,
    ): void {
        $this->cluster->on(self::WRITE, times: null, kind: 'EXECUTE')->fail($error);

        try {
            $this->session->execute(self::WRITE, $options);
            self::fail('Nothing was thrown');
        } catch (Exception\RuntimeException $thrown) {
            self::assertSame(2, $thrown->getCode() >> 24, 'The last error of a server is reported');
        }

        $sent = $this->cluster->received(self::WRITE);
        self::assertSame([$attempts, $nodes], [count($sent), count(array_unique(array_column($sent, 'node')))]);
        self::assertCount(1, array_unique(array_column($sent, 'timestamp')));
    }

    public function testAReadMovesOnAfterALostConnectionUnlessItIsMarkedUnsafe(): void
    {
        $this->cluster->on('AS safe')->hangUp();
        $this->cluster->on('AS unsafe')->hangUp();

        self::assertCount(0, $this->session->execute('SELECT v AS safe FROM items'));
        $unsafe = fn() => $this->session->execute('SELECT v AS unsafe FROM items', ['idempotent' => false]);

        Expect::throws(Exception\TimeoutException::class, 'Lost the connection to 127.0.0.', $unsafe, 0x0100_000E);
        self::assertSame([2, 1], [
            $this->cluster->countReceived('AS safe'),
            $this->cluster->countReceived('AS unsafe'),
        ]);
    }

    /**
     * @testWith ["applyThenTimeOut", "Cassandra\\Exception\\WriteTimeoutException"]
     *           ["applyThenHangUp", "Cassandra\\Exception\\TimeoutException"]
     */
    public function testACounterWhoseOutcomeIsUnknownRisesOnce(string $fault, string $class): void
    {
        $session = $this->warm($this->builder()->withConstantSpeculativeExecutionPolicy(0.001), 3);
        $this->cluster->on(self::INCREMENT, kind: 'EXECUTE')->$fault();

        $increment = static fn() => $session->execute(self::INCREMENT, ['arguments' => [1]]);
        self::assertTrue(Expect::throws($class, 'the outcome is unknown', $increment)->isOutcomeUnknown());

        $row = $session->execute('SELECT n FROM counts', ['consistency' => Cassandra::CONSISTENCY_ALL])->first();
        self::assertSame('1', $row['n']->value());
    }

    public function testTheOnlyNodesErrorsComeThroughAndLeaveItUsable(): void
    {
        $session = $this->builder()->withWhiteListHosts($this->cluster->node(1)->host())->build()->connect('shop');
        $this->cluster->group($this->cluster->node(2), $this->cluster->node(3))->stop();
        $read = static fn(int $level) => $session->execute('SELECT v FROM items', ['consistency' => $level]);

        $thrown = Expect::throws(
            Exception\UnavailableException::class,
            'QUORUM',
            static fn() => $read(Cassandra::CONSISTENCY_QUORUM),
        );
        self::assertSame([2, 1], [$thrown->getRequiredReplicas(), $thrown->getAliveReplicas()]);

        $this->cluster->on('FROM items')->fail(ServerError::server());
        Expect::throws(Exception\ServerException::class, '', static fn() => $read(Cassandra::CONSISTENCY_ONE));
        self::assertCount(0, $read(Cassandra::CONSISTENCY_ONE));
    }

    public function testARetryOnTheOnlyNodeOutlastsASchemaChange(): void
    {
        $session = $this->builder()->withWhiteListHosts($this->cluster->node(1)->host())->build()->connect('shop');
        $read = $session->prepare(self::READ);
        $this->cluster->on(self::READ, kind: 'EXECUTE')->fail(ServerError::readTimeout(1, 1, false), 0.3);

        $future = $session->executeAsync($read, ['arguments' => [1]]);
        $session->execute('ALTER TABLE items ADD w int');

        self::assertSame([0, [1, 1]], [count($future->get()), $this->receivers(self::READ)]);
    }

    public function testDowngradingFitsTheLiveReplicasAndLoggingSaysSo(): void
    {
        $this->cluster->node(3)->stop();

        $process = Process::php(
            <<<PHP
                use Cassandra\RetryPolicy as P;
                Cassandra::cluster()->withContactPoints('{$this->cluster->node(1)->address()}')
                    ->withRetryPolicy(new P\Logging(new P\DowngradingConsistency()))->build()->connect('shop')
                    ->execute('SELECT v AS lowered FROM items', ['consistency' => Cassandra::CONSISTENCY_ALL]);
                PHP,
            ['cassandra.log_level' => 'INFO'],
        );

        $levels = array_column($this->cluster->received('AS lowered'), 'consistency');
        self::assertSame([0, [Cassandra::CONSISTENCY_ALL, Cassandra::CONSISTENCY_TWO]], [$process->status, $levels]);
        self::assertStringContainsString('[INFO] cassandra: retrying', $process->stderr);
    }

    public function testSpeculationAsksFurtherNodesOnlyForWhatIsIdempotent(): void
    {
        $session = $this->warm($this->builder()->withConstantSpeculativeExecutionPolicy(0.02), 3);
        $this->cluster->on('AS stuck', times: 2)->ignore();
        $this->cluster->on('UPDATE items')->delay(0.2);

        self::assertCount(0, $session->execute('SELECT v AS stuck FROM items'));
        $session->execute('UPDATE items SET v = 1 WHERE k = 1');

        self::assertEqualsCanonicalizing([1, 2, 3], $this->receivers('AS stuck'));
        self::assertCount(1, $this->receivers('UPDATE items'));
    }

    public function testOneDeadlineCoversAllAttempts(): void
    {
        $builder = $this->builder()->withConstantSpeculativeExecutionPolicy(0.1, 1);
        $session = $this->warm(
            $builder->withExecutionProfile('hasty', (new Cassandra\ExecutionProfile())->withRequestTimeout(0.5)),
            3,
        );
        $this->cluster->on('AS stuck', times: null)->ignore();

        $stuck = static fn() => $session->execute('SELECT v AS stuck FROM items', null, 'hasty');

        Expect::throws(Exception\TimeoutException::class, 'after 500ms waiting for an answer', $stuck, 0x0100_000E);
        self::assertCount(2, $this->receivers('AS stuck'));
    }

    public function testAStatementThatNodesForgetTwiceRunningGoesUnnoticedAlsoInABatch(): void
    {
        $batch = new BatchStatement();
        $batch->add($this->session->prepare(self::WRITE), [7, 1]);
        $batch->add('UPDATE pairs SET v = 7 WHERE a = ? AND b = 1', ['x']);
        $read = $this->session->prepare(self::READ);

        foreach ([1, 2] as $_) {
            $this->cluster->forgetPreparedStatements();
            $this->cluster->on(kind: 'BATCH', times: 2)->fail(ServerError::unprepared());
            $this->session->execute($batch, ['consistency' => Cassandra::CONSISTENCY_ALL]);
            $this->cluster->forgetPreparedStatements();
            self::assertSame(['v' => 7], $this->session->execute($read, ['arguments' => [1]])->first());
        }

        $this->cluster->on(self::READ, times: null, kind: 'EXECUTE')->fail(ServerError::unprepared());
        Expect::throws(
            Exception\UnpreparedException::class,
            '',
            fn() => $this->session->execute($read, ['arguments' => [1]]),
        );
    }

    public function testARequestMovesOnFromANodeThatCannotPrepareItAgain(): void
    {
        $read = $this->session->prepare(self::READ);
        $this->cluster->forgetPreparedStatements();
        $this->cluster->on(self::READ, kind: 'PREPARE')->fail(ServerError::overloaded());

        self::assertCount(0, $this->session->execute($read, ['arguments' => [1]]));
    }

    public function testAForgottenStatementIsPreparedAgainInItsOwnKeyspace(): void
    {
        $this->session->execute(self::WRITE, ['arguments' => [7, 1], 'consistency' => Cassandra::CONSISTENCY_ALL]);
        $read = $this->session->prepare(self::READ);
        $this->session->execute(
            "CREATE KEYSPACE other WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
        );
        $this->session->execute('CREATE TABLE other.items (k int PRIMARY KEY, v int)');
        $this->session->execute('USE other');

        $this->cluster->forgetPreparedStatements();

        self::assertSame(['v' => 7], $this->session->execute($read, ['arguments' => [1]])->first());
    }

    public function testTimestampsRiseFromTheClientUnlessTheServerIsToStamp(): void
    {
        $before = microtime(true) * 1e6;
        $write = static fn(Session $session, int $v) => $session->executeAsync("UPDATE items SET v = {$v} WHERE k = 1");
        array_map(
            static fn($future) => $future->get(),
            array_map(fn(int $v) => $write($this->session, $v), range(1, 50)),
        );
        $write(
            $this
                ->builder()
                ->withTimestampGenerator(new TimestampGenerator\ServerSide())
                ->build()
                ->connect('shop'),
            0,
        )->get();

        $timestamps = array_map(fn(int $v) => $this->cluster->received("v = {$v} ")[0]->timestamp, range(0, 50));

        self::assertNull(array_shift($timestamps));
        foreach ($timestamps as $index => $timestamp) {
            self::assertGreaterThan($timestamps[$index - 1] ?? $before, $timestamp);
        }
    }
}
