<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Session;

use Cassandra;
use Cassandra\BatchStatement;
use Cassandra\Bigint;
use Cassandra\Exception;
use Cassandra\SimpleStatement;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Proxy;

final class BatchTest extends IntegrationTestCase
{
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
}
