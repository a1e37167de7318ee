<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Session;

use Cassandra\BatchStatement;
use Cassandra\Exception\RuntimeException;
use Cassandra\ExecutionOptions;
use Cassandra\FutureClose;
use Cassandra\FutureValue;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Proxy;
use stdClass;
use WeakReference;

final class LifetimeTest extends IntegrationTestCase
{
    private const QUERY = 'SELECT key FROM system.local';

    public function testPersistentSessionsShareConnectionsAndPreparedStatements(): void
    {
        $proxy = new Proxy();

        for ($request = 0; $request < 5; ++$request) {
            $session = $proxy
                ->builder()
                ->withPersistentSessions()
                ->withDefaultPageSize(1 + $request)
                ->build()
                ->connect('system');
            self::assertCount(1, $session->execute($session->prepare(self::QUERY)));
            self::assertInstanceOf(FutureValue::class, $session->closeAsync());
            self::assertNull($session->close());
        }

        self::assertCount(1, $session->execute(self::QUERY));
        self::assertCount(2, $proxy->requests(Proxy::STARTUP), 'One connection for control and one for statements');
        self::assertCount(1, $proxy->requests(Proxy::PREPARE));
    }

    public function testClosingWaitsForWritesAndEndsTheSession(): void
    {
        $table = self::createTable('k int PRIMARY KEY');
        $proxy = new Proxy('return str_contains($body, "INSERT") ? 0.1 : null;');
        $session = $proxy->builder()->build()->connect(self::keyspace());
        $session->executeAsync("INSERT INTO {$table} (k) VALUES (1)");

        $closing = $session->closeAsync();

        self::assertInstanceOf(FutureClose::class, $closing);
        self::assertNull($closing->get());
        self::assertCount(1, self::session()->execute("SELECT k FROM {$table}"));
        Expect::throws(RuntimeException::class, 'closed', static fn() => $session->execute(self::QUERY), 0x0100_000A);
        Expect::throws(RuntimeException::class, 'already closed', $session->close(...), 0x0100_0017);
    }

    public function testTenThousandConnectsGiveBackTheirMemoryAndDescriptors(): void
    {
        $output = self::runPhp(<<<'PHP'
            $cluster = $builder->withPersistentSessions(false)->build();
            $measure = function (int $connects) use ($cluster) {
                for ($n = 0; $n < $connects; ++$n) $n % 2 ? $cluster->connect()->close() : $cluster->connect();
                // The last control connection closes on the reactor's next turn.
                $session = $cluster->connect();
                return [count(scandir('/proc/self/fd')), explode(' ', file_get_contents('/proc/self/statm'))[1] * 4];
            };
            echo json_encode([$measure(200), $measure(10_000)]);
            PHP)->output();

        [
            [$descriptors,      $kibibytes],
            [$descriptorsAfter, $kibibytesAfter],
        ] =
            json_decode($output);
        self::assertSame($descriptors, $descriptorsAfter);
        self::assertLessThan(1024, $kibibytesAfter - $kibibytes);
    }

    public function testCyclesThroughTheDriversObjectsAreCollected(): void
    {
        $holder = new stdClass();
        $holder->builder = self::builder()->withRequestObserver(static fn() => $holder);
        $holder->session = $holder->builder->build()->connect();
        $holder->options = new ExecutionOptions(['arguments' => [$holder]]);
        $holder->batch = new BatchStatement();
        $holder->batch->add(self::QUERY, [$holder]);
        $holder->rows = $holder->session->execute(self::QUERY);
        $holder->rows->nextPageAsync();
        $reference = WeakReference::create($holder);

        unset($holder);
        gc_collect_cycles();

        self::assertNull($reference->get());
    }
}
