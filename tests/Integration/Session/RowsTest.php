<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Session;

use Cassandra\Exception\DomainException;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\FutureValue;
use Cassandra\Rows;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Proxy;

final class RowsTest extends IntegrationTestCase
{
    private const ALL = 'SELECT c FROM numbers WHERE k = 1';

    public static function setUpBeforeClass(): void
    {
        self::session()->execute('CREATE TABLE numbers (k int, c int, u uuid, PRIMARY KEY (k, c))');
        foreach (range(0, 4) as $c) {
            self::session()->execute("INSERT INTO numbers (k, c, u) VALUES (1, {$c}, uuid())");
        }
    }

    public function testAPageIsCountedIndexedAndIterated(): void
    {
        $rows = self::session()->execute(self::ALL, ['page_size' => 3]);

        self::assertSame([3, 3], [count($rows), $rows->count()]);
        self::assertSame([['c' => 0], ['c' => 1], ['c' => 2]], iterator_to_array($rows));
        self::assertSame([['c' => 0], ['c' => 2], null], [$rows->first(), $rows[2], $rows[3]]);
        self::assertSame([true, false], [isset($rows[2]), isset($rows[3])]);
        self::assertSame('{}', json_encode($rows));
    }

    public function testTheIteratorMethodsNeedNoRewind(): void
    {
        $rows = self::session()->execute(self::ALL, ['page_size' => 1]);

        self::assertSame([true, 0, ['c' => 0]], [$rows->valid(), $rows->key(), $rows->current()]);
        $rows->next();
        self::assertSame([false, null, ['c' => 0]], [$rows->valid(), $rows->current(), $rows->first()]);
    }

    public function testNestedLoopsAreIndependent(): void
    {
        $rows = self::session()->execute(self::ALL, ['page_size' => 2]);
        $pairs = [];
        foreach ($rows as $outer) {
            foreach ($rows as $inner) {
                $pairs[] = $outer['c'] . $inner['c'];
            }
        }

        self::assertSame(['00', '01', '10', '11'], $pairs);
    }

    public function testRowsCannotBeChangedOrIndexedOddly(): void
    {
        $rows = self::session()->execute(self::ALL);

        Expect::throws(DomainException::class, 'immutable', static fn() => $rows[0] = 1);
        Expect::throws(DomainException::class, 'immutable', static fn() => $rows->offsetUnset(0));
        Expect::throws(InvalidArgumentException::class, '-1 given', static fn() => $rows[-1]);
        Expect::throws(InvalidArgumentException::class, "'c' given", static fn() => $rows['c']);
    }

    public function testARowIsAnOrdinaryArrayOfItsOwn(): void
    {
        $rows = self::session()->execute('SELECT c, k AS "7", u AS x, k AS x FROM numbers WHERE k = 1');
        foreach ($rows as $row) {
            self::assertSame([7, 'x'], array_slice(array_keys($row), 1));
            unset($row['c']);
            $row += array_fill_keys(range('a', 'z'), 0);
            $row[] = 'appended';
            ksort($row, SORT_STRING);
            self::assertSame([1, 'appended', 1, 0], [$row[7], $row[8], $row['x'], $row['c']]);
        }

        self::assertSame(['c' => 4, 7 => 1, 'x' => 1], $rows[4]);
    }

    public function testARowReachedByOffsetKeepsItsObjects(): void
    {
        $rows = self::session()->execute('SELECT u FROM numbers WHERE k = 1');

        self::assertSame($rows[3]['u'], $rows[3]['u']);
        self::assertSame($rows->first()['u'], iterator_to_array($rows)[0]['u']);
    }

    public function testPagesFollowOneAnotherAndAreFetchedOnce(): void
    {
        $proxy = new Proxy();
        $first = $proxy->builder()->build()->connect(self::keyspace())->execute(self::ALL, ['page_size' => 2]);

        self::assertSame($first->nextPageAsync(), $first->nextPageAsync());
        self::assertSame([[2, 3], [2, 3]], [self::numbers($first->nextPage(5)), self::numbers($first->nextPage())]);
        $last = $first->nextPageAsync()->get()->nextPage();

        self::assertSame([false, true, [4]], [$first->isLastPage(), $last->isLastPage(), self::numbers($last)]);
        self::assertSame([null, null], [$last->nextPage(), $last->pagingStateToken()]);
        self::assertInstanceOf(FutureValue::class, $last->nextPageAsync());
        self::assertNull($last->nextPageAsync()->get());
        self::assertCount(3, $proxy->requests(Proxy::QUERY, self::ALL));
    }

    public function testAPagingTokenResumesInAnotherProcess(): void
    {
        $token = bin2hex(self::session()->execute(self::ALL, ['page_size' => 3])->pagingStateToken());

        $output = self::runPhp(sprintf(
            'echo json_encode([...$builder->build()->connect($keyspace)->execute("%s", ["paging_state_token" => hex2bin("%s")])]);',
            self::ALL,
            $token,
        ))
            ->output();

        self::assertSame('[{"c":3},{"c":4}]', $output);
    }

    public function testAnEmptyOrNullTokenMeansTheFirstPage(): void
    {
        foreach (['', null] as $token) {
            $rows = self::session()->execute(self::ALL, ['page_size' => 2, 'paging_state_token' => $token]);
            self::assertSame([0, 1], self::numbers($rows));
        }
    }

    public function testEmptyPagesDoNotEndAResult(): void
    {
        $proxy = new Proxy(<<<'PHP'
            static $pages = 0;
            if (!str_contains($body, 'sparse')) return null;
            [$state, $values] = ++$pages < 3 ? [pack('NC', 1, $pages), []] : ['', [7, 8, 9]];
            $columns = "\0\1k\0\1t\0\1c\0\x09";
            $cells = implode(array_map(fn($value) => pack('NN', 4, $value), $values));
            return [8, pack('NNN', 2, $state === '' ? 1 : 3, 1) . $state . $columns . pack('N', count($values)) . $cells];
            PHP);
        $seen = [];

        for (
            $page = $proxy->builder()->build()->connect()->execute('SELECT c FROM sparse');
            $page;
            $page = $page->nextPage()
        ) {
            $seen[] = self::numbers($page);
        }

        self::assertSame([[], [], [7, 8, 9]], $seen);
        self::assertStringEndsWith(pack('NC', 1, 2), $proxy->requests(Proxy::QUERY, 'sparse')[2]['body']);
    }

    public function testColumnsAreKnownWithoutRows(): void
    {
        $table = self::createTable('k int PRIMARY KEY, m map<text, bigint>, v vector<float, 3>');

        $columns = self::session()->execute("SELECT v, k AS \"Id\", m FROM {$table}")->columns();

        self::assertSame(
            ['v' => 'vector<float, 3>', 'Id' => 'int', 'm' => 'map<text, bigint>'],
            array_map(strval(...), $columns),
        );
        self::assertSame([], self::session()->execute("DELETE FROM {$table} WHERE k = 0")->columns());
    }

    public function testAPagesBytesCountAsPhpMemoryWhileItLives(): void
    {
        $table = self::createTable('k int PRIMARY KEY, v text');
        self::session()->execute("INSERT INTO {$table} (k, v) VALUES (1, ?)", ['arguments' => [str_repeat(
            'x',
            5 << 20,
        )]]);
        $before = memory_get_usage();

        $rows = self::session()->execute("SELECT v FROM {$table}");
        self::assertGreaterThan(4 << 20, memory_get_usage() - $before);

        unset($rows);
        self::assertLessThan(1 << 18, memory_get_usage() - $before);
    }

    private static function numbers(Rows $rows): array
    {
        return array_column(iterator_to_array($rows), 'c');
    }
}
