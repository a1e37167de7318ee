<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Async;

use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\InvalidQueryException;
use Cassandra\Exception\OverloadedException;
use Cassandra\RetryPolicy\Fallthrough;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Proxy;

final class ScanTest extends IntegrationTestCase
{
    private const ROWS = 300;

    private const OVERLOADED = '[0x00, pack("Nna*", 0x1001, 4, "busy")]';

    /** The key's columns are not in the order of their names, and every name needs quoting. */
    public static function setUpBeforeClass(): void
    {
        self::session()
            ->execute(
                'CREATE TABLE "Order" ("z""one" int, "Area" int, "from" bigint, PRIMARY KEY (("z""one", "Area"), "from"))',
            );
        self::session()
            ->executeMany('INSERT INTO "Order" ("z""one", "Area", "from") VALUES (?, ?, ?)', array_map(
                static fn(int $n): array => [$n % 10, $n % 7, $n],
                range(1, self::ROWS),
            ));
    }

    public function testEveryRowComesOnce(): void
    {
        foreach ([1, 8, 50] as $concurrency) {
            self::assertAllRows(self::session()->scan('Order', options: ['page_size' => 7], concurrency: $concurrency));
        }
        self::assertAllRows(
            self::builder()
                ->build()
                ->connect()
                ->scan(self::keyspace() . '.Order'),
        );
    }

    public function testColumnsAndOptionsApply(): void
    {
        $row = self::session()->scan('Order', ['from', 'z"one'], ['plain_values' => true])->current();

        self::assertSame(['from' => $row['from'], 'z"one' => $row['from'] % 10], $row);
    }

    public function testRangesAreFetchedInParallelButNoFurtherAhead(): void
    {
        $proxy = new Proxy('return str_contains($body, "token(") ? "" : null;');
        $session = $proxy->builder()->build()->connect(self::keyspace());

        $stream = $session->scan('Order', ranges: $session->tokenRanges('Order', 20), concurrency: 5);

        Expect::eventually(
            static fn(): bool => count($proxy->requests(Proxy::QUERY, 'token(')) >= 5,
            'five ranges were asked for',
        );
        $session->execute('SELECT key FROM system.local');
        self::assertCount(5, $proxy->requests(Proxy::QUERY, 'token('));
        unset($stream);
    }

    public function testProcessesShareAScanByItsRanges(): void
    {
        $ranges = self::session()->tokenRanges('Order', atLeast: 40);
        $rows = [];
        foreach (array_chunk($ranges, (int) ceil(count($ranges) / 3)) as $share) {
            $json = var_export(json_encode($share), true);
            $output = self::runPhp("echo json_encode([...\$builder->withPlainValues()->build()->connect(\$keyspace)
                ->scan('Order', ranges: json_decode({$json}, true))]);")->output();
            self::assertLessThan(self::ROWS, count(json_decode($output)));
            array_push($rows, ...json_decode($output, true));
        }

        self::assertAllRows($rows);
        self::assertGreaterThanOrEqual(40, count($ranges));
        self::assertSame([PHP_INT_MIN, ...array_column($ranges, 'end')], [
            ...array_column($ranges, 'start'),
            PHP_INT_MAX,
        ]);
        self::assertSame([self::session()->execute('SELECT * FROM "Order"')->coordinator()], $ranges[0]['replicas']);
    }

    /** @dataProvider faults */
    public function testEveryRowComesOnceThoughPagesFail(string $fault, string $requests): void
    {
        $proxy = new Proxy(
            "static \$n = 0; return str_contains(\$body, 'token(') && in_array(++\$n, [{$requests}]) ? {$fault} : null;",
        );
        $session = $proxy->builder()->withRequestTimeout(4)->build()->connect(self::keyspace());

        self::assertAllRows($session->scan('Order', options: ['page_size' => 7], concurrency: 4));
    }

    public static function faults(): iterable
    {
        return [
            'hanging up' => ['false', '2, 25'],
            'silence' => ['""', '9'],
            'overload' => [self::OVERLOADED, '2, 9, 10, 25'],
        ];
    }

    public function testALastingFailureIsThrown(): void
    {
        $range = [['start' => '0', 'end' => '1']];
        foreach ([5 => [], 1 => ['retry_policy' => new Fallthrough()]] as $attempts => $options) {
            $proxy = new Proxy('return str_contains($body, "token(") ? ' . self::OVERLOADED . ' : null;');
            $session = $proxy->builder()->build()->connect(self::keyspace());

            Expect::throws(OverloadedException::class, 'busy', static fn() => [...$session->scan(
                'Order',
                null,
                $options,
                $range,
            )]);
            self::assertCount($attempts, $proxy->requests(Proxy::QUERY, 'token('));
        }
    }

    public function testNamesStayNames(): void
    {
        foreach (['order', 'Order" WHERE "from" = 1 ALLOW FILTERING; --', "Order' OR ''='"] as $table) {
            Expect::throws(InvalidArgumentException::class, "no table \"{$table}\"", static fn() => self::session()
                ->scan($table));
        }
        foreach (['*', 'count(*)', 'from", "Area'] as $column) {
            Expect::throws(InvalidQueryException::class, 'Undefined column name', static fn() => [...self::session()
                ->scan('Order', [$column])]);
        }
    }

    public function testWhatWouldLoseOrRepeatRowsIsRefused(): void
    {
        foreach ([
            ['overlaps', ['ranges' => [['start' => 5, 'end' => 9], ['start' => 0, 'end' => 6]]]],
            ['A range must be', ['ranges' => [['start' => 9, 'end' => 5]]]],
            ['A range must be', ['ranges' => [['start' => 0, 'end' => 9e18]]]],
            ['A range must be', ['ranges' => ['start' => 0, 'end' => 1]]],
            ['paging token', ['options' => ['paging_state_token' => 'x']]],
            ['columns must be', ['columns' => []]],
        ] as [$message, $arguments]) {
            Expect::throws(InvalidArgumentException::class, $message, static fn() => self::session()
                ->scan('Order', ...$arguments));
        }
        Expect::throws(InvalidArgumentException::class, "'keyspace.table'", static fn() => self::builder()
            ->build()
            ->connect()
            ->scan('Order'));
        self::assertSame([], [...self::session()->scan('Order', ranges: [])]);
    }

    private static function assertAllRows(iterable $rows): void
    {
        $numbers = array_map(intval(...), array_column([...$rows], 'from'));
        sort($numbers);
        self::assertSame(range(1, self::ROWS), $numbers);
    }
}
