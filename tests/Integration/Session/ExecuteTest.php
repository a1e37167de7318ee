<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Session;

use Cassandra;
use Cassandra\BatchStatement;
use Cassandra\Bigint;
use Cassandra\Exception;
use Cassandra\ExecutionOptions;
use Cassandra\PreparedStatement;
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

    public static function refusals(): iterable
    {
        yield [Exception\InvalidSyntaxException::class, 0x0200_2000, 'SELEKT', 'SELEKT 1'];
        yield [Exception\InvalidQueryException::class, 0x0200_2200, 'nowhere', 'SELECT * FROM nowhere'];
        yield [Exception\UnauthorizedException::class, 0x0200_2100, 'system', 'DROP KEYSPACE system'];
        yield [
            Exception\ConfigurationException::class,
            0x0200_2300,
            'Nonsense',
            "CREATE KEYSPACE never WITH replication = {'class': 'Nonsense'}",
        ];
    }

    /** @dataProvider refusals */
    public function testARefusalHasItsClassCodeWordsAndNode($class, $code, $words, $cql): void
    {
        $future = self::session()->executeAsync($cql);

        $thrown = Expect::throws($class, $words, $future->get(...), $code);
        Expect::throws($class, $words, $future->get(...), $code);
        Expect::throws($class, $words, static fn() => self::session()->execute($cql), $code);
        self::assertInstanceOf(Exception::class, $thrown);
        self::assertMatchesRegularExpression('/^127\.0\.0\.\d+:\d+$/', $thrown->getNode());
        self::assertSame([null, false], [$thrown->getConsistency(), $thrown->isOutcomeUnknown()]);
    }

    public function testAnExistingTableIsAConfigurationException(): void
    {
        $table = self::createTable('k int PRIMARY KEY');
        $create = static fn() => self::session()->execute("CREATE TABLE {$table} (k int PRIMARY KEY)");

        Expect::throws(Exception\AlreadyExistsException::class, $table, $create, 0x0200_2400);
    }

    public function testWrongArgumentsAreNamed(): void
    {
        $session = self::session();
        $class = Exception\InvalidArgumentException::class;

        Expect::throws($class, 'statement must be', static fn() => $session->execute(5), 0);
        Expect::throws($class, 'options must be', static fn() => $session->execute('USE k', 'fast'), 0);
        Expect::throws($class, 'cql must be a string, 5 given', static fn() => $session->prepare(5), 0);
    }

    public static function serverDetails(): iterable
    {
        $counts = pack('nNN', Cassandra::CONSISTENCY_QUORUM, 1, 2);
        $unknown = ' (the outcome is unknown: the statement may have been applied)';
        $unavailable = pack('nNN', Cassandra::CONSISTENCY_QUORUM, 2, 1);

        yield [Exception\UnavailableException::class, 0x1000, $unavailable, [1, null, null, null, false], ''];
        yield [Exception\ReadTimeoutException::class, 0x1200, "{$counts}\1", [null, 1, null, true, false], ''];
        yield [
            Exception\WriteTimeoutException::class,
            0x1100,
            "{$counts}\0\7COUNTER",
            [null, 1, 'COUNTER', null, true],
            $unknown,
        ];
        yield [
            Exception\RuntimeException::class,
            0x1500,
            "{$counts}\0\0\0\1\0\6SIMPLE",
            [null, 1, 'SIMPLE', null, true],
            $unknown,
        ];
    }

    /** @dataProvider serverDetails */
    public function testGettersGiveWhatTheServerSent($class, $code, $details, $expected, $appended): void
    {
        $error = bin2hex(pack('Nn', $code, 5) . 'words' . $details);
        $proxy = new Proxy("return str_contains(\$body, 'failing') ? [0, hex2bin('{$error}')] : null;");
        $session = $proxy->builder()->build()->connect();

        $e = Expect::throws($class, 'words', static fn() => $session->execute('UPDATE failing'), 0x0200_0000 | $code);

        self::assertSame([
            "words{$appended}",
            "127.0.0.1:{$proxy->port}",
            Cassandra::CONSISTENCY_QUORUM,
            2,
            ...$expected,
        ], [
            $e->getMessage(),
            $e->getNode(),
            $e->getConsistency(),
            $e->getRequiredReplicas(),
            $e->getAliveReplicas(),
            $e->getReceivedReplicas(),
            $e->getWriteType(),
            $e->isDataPresent(),
            $e->isOutcomeUnknown(),
        ]);
        self::assertCount(1, $proxy->requests(Proxy::QUERY, 'failing'));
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

    public function testABatchMixesEveryKindOfEntryAndCarriesItsOptions(): void
    {
        $table = self::createTable('k int, c int, v text, PRIMARY KEY (k, c)');
        $proxy = new Proxy();
        $session = $proxy->builder()->build()->connect(self::keyspace());
        $insert = "INSERT INTO {$table} (k, c, v) VALUES (1, ?, ?)";
        $batch = new BatchStatement();
        $batch->add("INSERT INTO {$table} (k, c, v) VALUES (1, 0, 'text')", null);
        $batch->add("{$insert} ", [1, 'string']);
        $batch->add(new SimpleStatement("{$insert};"), [2, 'simple']);
        $batch->add($session->prepare($insert), ['v' => 'prepared', 'c' => 3]);

        $session->execute($batch, [
            'consistency' => Cassandra::CONSISTENCY_ALL,
            'serial_consistency' => Cassandra::CONSISTENCY_LOCAL_SERIAL,
            'timestamp' => '42',
        ]);

        $rows = iterator_to_array($session->execute("SELECT v, writetime(v) AS at FROM {$table}"));
        self::assertSame(['text', 'string', 'simple', 'prepared'], array_column($rows, 'v'));
        self::assertEquals(array_fill(0, 4, new Bigint(42)), array_column($rows, 'at'));
        $sent = pack('nCnJ', Cassandra::CONSISTENCY_ALL, 0x30, Cassandra::CONSISTENCY_LOCAL_SERIAL, 42);
        self::assertStringEndsWith($sent, $proxy->requests(Proxy::BATCH)[0]['body']);
    }

    public function testEachKindOfBatchIsSentAsThatKind(): void
    {
        $session = self::session();
        $table = self::createTable('k int PRIMARY KEY, n counter');
        $batchOf = static function (int $kind) use ($table): BatchStatement {
            $batch = new BatchStatement($kind);
            $batch->add("UPDATE {$table} SET n = n + ? WHERE k = 1", [2]);

            return $batch;
        };

        $session->execute($batchOf(Cassandra::BATCH_COUNTER));
        $session->execute($batchOf(Cassandra::BATCH_UNLOGGED));
        $logged = static fn() => $session->execute($batchOf(Cassandra::BATCH_LOGGED));

        Expect::throws(Exception\InvalidQueryException::class, 'logged batch', $logged);
        self::assertEquals(new Bigint(4), $session->execute("SELECT n FROM {$table}")->first()['n']);
    }

    public function testAConditionalUpdateRightAfterAnInsertIsNeverLost(): void
    {
        $session = self::session();
        $table = self::createTable('k int PRIMARY KEY, v text');
        $insert = $session->prepare("INSERT INTO {$table} (k, v) VALUES (?, 'inserted')");
        $update = $session->prepare("UPDATE {$table} SET v = 'updated' WHERE k = ? IF EXISTS");

        for ($k = 0; $k < 1000; ++$k) {
            $options = ['arguments' => [$k]];
            $session->execute($insert, $options);
            $result = $k % 2 ? $session->execute($update, $options) : $session->executeAsync($update, $options)->get();
            self::assertSame(['[applied]' => true], $result->first());
        }

        $values = array_column(iterator_to_array($session->execute("SELECT v FROM {$table}")), 'v');
        self::assertSame(['updated' => 1000], array_count_values($values));
    }

    public function testAConditionalWritesColumnsFollowEachAnswer(): void
    {
        $session = self::session();
        $table = self::createTable('k int PRIMARY KEY, v text');
        $insert = $session->prepare("INSERT INTO {$table} (k, v) VALUES (?, 'first') IF NOT EXISTS");
        $run = static fn(int $k) => $session->execute($insert, ['arguments' => [$k]])->first();

        self::assertSame(['[applied]' => true], $run(1));
        self::assertSame(['[applied]' => false, 'k' => 1, 'v' => 'first'], $run(1));
        self::assertSame(['[applied]' => true], $run(2));
    }

    public function testAPreparedStatementOutlivesItsSession(): void
    {
        $table = self::createTable('k int PRIMARY KEY');
        $closed = self::builder()->withPersistentSessions(false)->build()->connect(self::keyspace());
        $statement = $closed->prepare("INSERT INTO {$table} (k) VALUES (?)");
        $closed->close();

        self::session()->execute($statement, ['arguments' => [3]]);

        self::assertInstanceOf(PreparedStatement::class, $statement);
        self::assertSame(['k' => 3], self::session()->execute("SELECT k FROM {$table}")->first());
    }
}
