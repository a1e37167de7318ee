<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Results;

use AppendIterator;
use Cassandra\Rows;
use Cassandra\Tests\Support\IntegrationTestCase;
use WeakMap;

/** A loop writes each row over an earlier one that nobody holds. No program may be able to tell. */
final class LoopTest extends IntegrationTestCase
{
    private const ROWS = 12;

    public static function setUpBeforeClass(): void
    {
        $session = self::session();
        $session->execute('CREATE TYPE pair (a text, b bigint)');
        $session->execute(
            'CREATE TABLE mixed (k int, c int, t text, n bigint, d decimal, l list<text>, s set<bigint>,
            m map<text, frozen<list<int>>>, u frozen<pair>, p tuple<int, text>, PRIMARY KEY (k, c))',
        );
        foreach (range(1, self::ROWS) as $c) {
            $some = range($c, $c + ($c % 3));
            $values = [
                "text {$c}",
                $c,
                $c % 4 ? "{$c}.5" : str_repeat('7', 30),
                array_map(strval(...), $some),
                $some,
                array_fill_keys(array_map(static fn($n) => "key {$n}", $some), $some),
                ['a' => "a{$c}", 'b' => $c % 3 ? $c : null],
                [$c, "p{$c}"],
            ];
            $session->execute('INSERT INTO mixed (k, c, t, n, d, l, s, m, u, p) VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?)', [
                'arguments' => [$c, ...($c === 7 ? array_fill(0, 8, null) : $values)],
            ]);
        }
    }

    public static function habits(): iterable
    {
        yield 'keeping nothing' => [static fn($row) => null];
        yield 'keeping the row' => [static fn($row) => $row];
        yield 'keeping some rows' => [static fn($row) => $row['c'] % 3 ? null : $row];
        yield 'keeping its values' => [static fn($row) => array_values($row)];
        yield 'keeping elements' => [
            static fn($row) => [$row['s']?->values(), $row['m']?->values(), $row['l']?->get(0)],
        ];
        yield 'keeping an iterator' => [static fn($row) => $row['l'] ? new \IteratorIterator($row['l']) : null];
    }

    /** @dataProvider habits */
    public function testRowsAreRightAndWhatIsKeptStaysSo(callable $keep): void
    {
        $describe = static fn($kept) => serialize($kept instanceof \Iterator ? iterator_to_array($kept) : $kept);
        $fresh = self::separateRows();

        foreach ([self::all(), self::all(['page_size' => 5])->stream()] as $rows) {
            [$seen, $kept] = [[], []];
            foreach ($rows as $row) {
                $seen[] = serialize($row);
                $kept[] = $keep($row);
            }

            self::assertSame(array_map(serialize(...), $fresh), $seen);
            self::assertSame(array_map($describe, array_map($keep, $fresh)), array_map($describe, $kept));
        }
    }

    public function testWhatAProgramDidToOneRowDoesNotShowInAnother(): void
    {
        [$fresh, $texts, $noted] = [self::separateRows(), array_flip(['text 1', 'text 5']), new WeakMap()];

        foreach (self::all() as $index => $row) {
            if ($row['t'] === null) {
                continue;
            }
            // Each of these leaves something behind in the value: a hash, an index, a position, properties.
            self::assertSame(in_array($row['c'], [1, 5], true), isset($texts[$row['t']]));
            self::assertSame($fresh[$index]['m']->keys(), array_filter($row['m']->keys(), $row['m']->has(...)));
            self::assertSame([0, (string) $row['c']], [$row['l']->key(), $row['l']->current()]);
            self::assertSame(get_object_vars($fresh[$index]['d'])['value'], get_object_vars($row['d'])['value']);
            self::assertSame(count($fresh[$index]['m']), iterator_count($row['m']));
            self::assertFalse(isset($noted[$row['n']]));
            $noted[$row['n']] = true;
            $row['l']->next();
            $row['l']->add('more');
            $row['m']->remove("key {$row['c']}");
            if ($index % 2) {
                ksort($row);
            }
        }
    }

    public function testALoopLetsGoOfItsRows(): void
    {
        [$rows, $values] = [self::all(), new WeakMap()];

        foreach ($rows as $row) {
            $values[$row['n'] ?? $this] = true;
        }
        unset($row, $values[$this]);

        self::assertCount(0, $values);
    }

    public function testADestructorCanDropTheLoopThatIsWritingARow(): void
    {
        [$loop, $noted] = [new AppendIterator(), new WeakMap()];
        $loop->append(self::all());
        $noted[$loop->current()['n']] = new class($loop) {
            public function __construct(
                private AppendIterator $loop,
            ) {}

            public function __destruct()
            {
                $this->loop->rewind();
            }
        };

        while (count($noted) > 0 && $loop->valid()) {
            $loop->next();
        }

        self::assertCount(0, $noted);
        self::assertEquals(self::separateRows(), iterator_to_array($loop, false));
    }

    /** @requires PHP 8.2 */
    public function testALoopHoldsNoMoreThanTwoLargeValues(): void
    {
        $table = self::createTable('k int PRIMARY KEY, t text, b blob');
        foreach (range(1, 4) as $k) {
            $value = str_repeat('x', (200 + $k) << 10);
            self::session()->execute("INSERT INTO {$table} (k, t, b) VALUES (?, ?, ?)", ['arguments' => [
                $k,
                $value,
                $value,
            ]]);
        }

        foreach (['t', 'b'] as $column) {
            [$rows, $row] = [self::session()->execute("SELECT {$column} FROM {$table}"), null];
            $before = memory_get_usage();
            memory_reset_peak_usage();
            foreach ($rows as $row) {
                self::assertLessThan(500 << 10, memory_get_peak_usage() - $before);
            }
        }
    }

    public function testLoopsLeaveNoMemoryBehind(): void
    {
        $rows = self::all();
        $loop = static fn() => count([...$rows]) + array_sum(array_column([...$rows->stream()], 'c'));
        $loop();
        $before = memory_get_usage();

        array_map($loop, range(1, 100));

        self::assertLessThan(4096, memory_get_usage() - $before);
    }

    private static function all(array $options = []): Rows
    {
        return self::session()->execute('SELECT * FROM mixed WHERE k = 1', $options);
    }

    private static function separateRows(): array
    {
        $one = static fn($c) => self::session()->execute("SELECT * FROM mixed WHERE k = 1 AND c = {$c}")->first();

        return array_map($one, range(1, self::ROWS));
    }
}
