<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Session;

use Cassandra;
use Cassandra\Bigint;
use Cassandra\Exception;
use Cassandra\ExecutionOptions;
use Cassandra\SimpleStatement;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Proxy;
use Cassandra\Timestamp;
use Cassandra\Uuid;

final class ExecuteTest extends IntegrationTestCase
{
    public function testTheCommonTypesRoundTripThroughEveryKindOfStatement(): void
    {
        $session = self::session();
        $table = self::createTable('k int PRIMARY KEY, t text, b bigint, d double, f boolean, u uuid, s timestamp');
        $insert = "INSERT INTO {$table} (k, t, b, d, f, u, s) VALUES (?, ?, ?, ?, ?, ?, ?)";
        $statements = [
            $insert,
            new SimpleStatement($insert),
            $session->prepare($insert),
            $session->prepareAsync($insert)->get(),
        ];

        foreach ($statements as $k => $statement) {
            $row = [
                'k' => $k,
                't' => "é\0'",
                'b' => Bigint::min(),
                'd' => -0.1,
                'f' => false,
                'u' => new Uuid(),
                's' => new Timestamp(1_700_000_000, 123_000),
            ];
            self::assertCount(0, $session->execute($statement, new ExecutionOptions([
                'arguments' => array_values($row),
            ])));
            $read = $session->execute("SELECT k, t, b, d, f, u, s FROM {$table} WHERE k = {$k}", null)->first();
            self::assertSame(serialize($row), serialize($read));
        }
    }

    public function testWrongArgumentsAreNamed(): void
    {
        $session = self::session();
        $class = Exception\InvalidArgumentException::class;

        Expect::throws($class, 'statement must be', static fn() => $session->execute(5), 0);
        Expect::throws($class, 'options must be', static fn() => $session->execute('USE k', 'fast'), 0);
        Expect::throws($class, 'cql must be a string, 5 given', static fn() => $session->prepare(5), 0);
    }

    public function testTheBuildersDefaultsReachASessionThatWasConnectedAsynchronously(): void
    {
        $proxy = new Proxy();
        $builder = $proxy->builder()->withDefaultConsistency(Cassandra::CONSISTENCY_QUORUM)->withDefaultPageSize(7);
        $session = $builder->build()->connectAsync()->get();

        $session->execute('SELECT key FROM system.local');
        $session->execute('SELECT key FROM system.local', [
            'consistency' => Cassandra::CONSISTENCY_ALL,
            'page_size' => 9,
        ]);

        [$default, $given] = array_column($proxy->requests(Proxy::QUERY, 'SELECT key '), 'body');
        self::assertStringEndsWith(pack('nCN', Cassandra::CONSISTENCY_QUORUM, 0x04, 7), $default);
        self::assertStringEndsWith(pack('nCN', Cassandra::CONSISTENCY_ALL, 0x04, 9), $given);
    }

    public function testAPreparedStatementOutlivesItsSession(): void
    {
        $table = self::createTable('k int PRIMARY KEY');
        $closed = self::builder()->withPersistentSessions(false)->build()->connect(self::keyspace());
        $statement = $closed->prepare("INSERT INTO {$table} (k) VALUES (?)");
        $closed->close();

        self::session()->execute($statement, ['arguments' => [3]]);

        self::assertSame(['k' => 3], self::session()->execute("SELECT k FROM {$table}")->first());
    }
}
