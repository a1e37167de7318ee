<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Session;

use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\TimeoutException;
use Cassandra\ExecutionOptions;
use Cassandra\Futures;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Gate;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Proxy;

final class FutureTest extends IntegrationTestCase
{
    private const SLOW = 'SELECT key AS slow FROM system.local';

    public function testManyRequestsArePipelinedOnOneConnection(): void
    {
        self::session()->execute('CREATE TABLE users (user_name text PRIMARY KEY, age int)');
        // One after the other, these would take a minute.
        $proxy = new Proxy('return $opcode === 0x0A ? 0.3 : null;');
        $session = $proxy->builder()->withRequestTimeout(60)->build()->connect(self::keyspace());
        $statement = $session->prepare('UPDATE users SET age = ? WHERE user_name = ?');

        $futures = [];
        foreach (range(1, 200) as $age) {
            $futures[] = $session->executeAsync($statement, new ExecutionOptions(['arguments' => [
                $age,
                "user {$age}",
            ]]));
        }
        Futures::all($futures, 30);

        self::assertSame(
            [200],
            array_values(array_count_values(array_column($proxy->requests(Proxy::EXECUTE), 'connection'))),
        );
        $stored = array_column(iterator_to_array($session->execute('SELECT * FROM users')), 'age', 'user_name');
        self::assertSame([200, 41], [count($stored), $stored['user 41']]);
    }

    public function testRequestsGoOnWhilePhpDoesOtherThings(): void
    {
        $table = self::createTable('k int PRIMARY KEY');
        $proxy = new Proxy();
        $session = $proxy->builder()->build()->connect(self::keyspace());

        // Each needs the answer to a PREPARE before it can even be encoded.
        $futures = [];
        foreach (range(1, 20) as $k) {
            $futures[] = $session->executeAsync("INSERT INTO {$table} (k) VALUES (?)", ['arguments' => [$k]]);
        }

        Expect::eventually(static fn() => count($proxy->requests(Proxy::EXECUTE)) === 20, 'all are sent unattended');
        array_map(static fn($future) => $future->get(), $futures);
    }

    public function testEachGetGivesNewRowsOfTheSamePage(): void
    {
        $future = self::session()->executeAsync('SELECT key FROM system.local');

        self::assertNotSame($future->get(), $future->get());
        self::assertSame([['key' => 'local']], iterator_to_array($future->get(0)));
    }

    public function testATimeoutEndsOnlyTheWait(): void
    {
        $gate = new Gate('slow');
        $future = $gate->proxy->builder()->build()->connect()->executeAsync(self::SLOW, ['timeout' => 0.01]);

        Expect::throws(InvalidArgumentException::class, 'timeout must be', static fn() => $future->get(0));
        Expect::throws(TimeoutException::class, 'within 0.02', static fn() => $future->get(0.02), 0);
        $gate->open();
        self::assertSame(['slow' => 'local'], $future->get()->first());
    }

    public function testTheDefaultTimeoutLimitsAWaitUnlessTheCallLiftsIt(): void
    {
        $gate = new Gate('slow', delay: 0.3);
        $session = $gate->proxy->builder()->withDefaultTimeout(0.1)->build()->connect();

        Expect::throws(TimeoutException::class, 'within 0.1', static fn() => $session->execute(self::SLOW), 0);
        $gate->open();
        self::assertCount(1, $session->execute(self::SLOW, ['timeout' => null]));
    }

    public function testTheRequestTimeoutEndsARequestUnlessALongerTimeoutIsGiven(): void
    {
        $gate = new Gate('slow', delay: 0.3);
        $session = $gate->proxy->builder()->withRequestTimeout(0.1)->build()->connect();

        $message = "after 100ms waiting for an answer from 127.0.0.1:{$gate->proxy->port}";
        Expect::throws(TimeoutException::class, $message, static fn() => $session->execute(self::SLOW), 0x0100_000E);
        $gate->open();
        // The late answer to the first request arrives while this one waits.
        $rows = $session->execute('SELECT key AS slow_too FROM system.local', ['timeout' => 20]);

        self::assertSame(['slow_too' => 'local'], $rows->first());
    }

    public function testWritesThatNobodyWaitedForAreCompletedAtExit(): void
    {
        $table = self::createTable('k int PRIMARY KEY');

        $process = self::runPhp(<<<PHP
            \$session = \$builder->build()->connect(\$keyspace);
            foreach (range(1, 500) as \$k) \$session->executeAsync('INSERT INTO {$table} (k) VALUES (?)', ['arguments' => [\$k]]);
            exit(3);
            PHP);

        self::assertSame([3, ''], [$process->status, $process->stderr]);
        self::assertCount(500, self::session()->execute("SELECT k FROM {$table}"));
    }
}
