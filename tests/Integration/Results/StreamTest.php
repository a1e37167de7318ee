<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Results;

use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\LogicException;
use Cassandra\Exception\OverloadedException;
use Cassandra\Rows;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Proxy;

final class StreamTest extends IntegrationTestCase
{
    private const QUERY = 'SELECT n FROM numbers WHERE k = 0';

    public static function setUpBeforeClass(): void
    {
        self::session()->execute('CREATE TABLE numbers (k int, n int, PRIMARY KEY (k, n))');
        self::session()->executeMany('INSERT INTO numbers (k, n) VALUES (0, ?)', array_chunk(range(0, 9), 1));
    }

    public function testOneLoopCoversAllPagesWithRisingKeys(): void
    {
        foreach ([1, 3, 5, 10, 11] as $size) {
            $rows = iterator_to_array(self::page(['page_size' => $size])->stream());

            self::assertSame(array_map(static fn(int $n): array => ['n' => $n], range(0, 9)), $rows);
        }
        self::assertSame([], [...self::session()
            ->execute(self::QUERY . ' AND n < 0')
            ->stream()]);
        self::assertSame([], [...self::session()->execute('DELETE FROM numbers WHERE k = 1')->stream()]);
    }

    public function testEmptyPagesDoNotEndIt(): void
    {
        // The proxy answers twice with no rows and this state, which the server then resumes from.
        $state = bin2hex(self::page(['page_size' => 7])->pagingStateToken());
        $proxy = new Proxy(<<<PHP
            static \$pages = 0;
            \$state = hex2bin('{$state}');
            \$columns = pack('na*na*na*n', 1, 'k', 1, 't', 1, 'n', 9);
            return str_contains(\$body, 'FROM numbers') && ++\$pages < 3
                ? [0x08, pack('NNNN', 2, 3, 1, strlen(\$state)) . \$state . \$columns . pack('N', 0)]
                : null;
            PHP);

        $rows = $proxy->builder()->build()->connect(self::keyspace())->execute(self::QUERY)->stream();

        self::assertSame([7, 8, 9], array_column([...$rows], 'n'));
    }

    public function testExactlyOnePageIsFetchedAheadWhileTheProgramWorks(): void
    {
        $proxy = new Proxy();
        $session = $proxy->builder()->build()->connect(self::keyspace());
        $asked = static fn(): int => count($proxy->requests(Proxy::QUERY, 'FROM numbers'));

        foreach ($session->execute(self::QUERY, ['page_size' => 3])->stream() as $index => $_) {
            $expected = min(4, intdiv($index, 3) + 2);
            Expect::eventually(static fn(): bool => $asked() === $expected, "{$expected} pages were asked for");
        }
    }

    public function testAFailedPageThrowsAndCanBeAskedForAgain(): void
    {
        $proxy = new Proxy(
            'static $n = 0; return str_contains($body, "FROM numbers") && ++$n === 2 ? [0, pack("Nna*", 0x1001, 4, "busy")] : null;',
        );
        $session = $proxy->builder()->build()->connect(self::keyspace());
        $stream = $session->execute(self::QUERY, ['page_size' => 1])->stream();
        $stream->next();

        Expect::throws(OverloadedException::class, 'busy', $stream->valid(...));
        self::assertSame([1, ['n' => 1]], [$stream->key(), $stream->current()]);
    }

    public function testAStreamIsReadOnceHoweverFewItsPages(): void
    {
        $rows = self::page([]);
        $stream = $rows->stream();

        self::assertCount(10, [...$stream]);
        Expect::throws(LogicException::class, 'only once', static fn() => [...$stream]);
        self::assertCount(10, [...$rows->stream()]);
    }

    public function testMemoryStaysFlatAlthoughTheFirstPageIsKept(): void
    {
        $table = self::createTable('k int PRIMARY KEY, v blob');
        self::session()
            ->executeMany(
                "INSERT INTO {$table} (k, v) VALUES (?, ?)",
                array_map(static fn(int $k): array => [$k, str_repeat('x', 20_000)], range(1, 500)),
                concurrency: 8,
            );
        $rows = self::session()->execute("SELECT v FROM {$table}", ['page_size' => 10]);

        $used = [];
        foreach ($rows->stream() as $_) {
            $used[] = memory_get_usage();
        }

        self::assertCount(500, $used);
        self::assertLessThan(500_000, max($used) - min($used), 'The rows take 10 MB');
    }

    public function testATokenPassesThroughAUrlToAnotherSession(): void
    {
        [$token, $seen] = [null, []];
        do {
            $session = self::builder()->withPersistentSessions(false)->build()->connect(self::keyspace());
            $page = $session->execute(self::QUERY, ['page_size' => 3, 'page_token' => $token]);
            array_push($seen, ...array_column([...$page], 'n'));
            $token = $page->nextPageToken();
            self::assertSame((string) $token, rawurlencode((string) $token));
        } while ($token !== null);

        self::assertSame(range(0, 9), $seen);
        self::assertSame(['n' => 0], self::page(['page_token' => ''])->first());
    }

    public function testADamagedTokenIsRefused(): void
    {
        $page = self::page(['page_size' => 3]);
        $token = $page->nextPageToken();

        foreach ([substr($token, 0, -4), "z{$token}", 'AAAAAA', $page->pagingStateToken(), [$token]] as $damaged) {
            Expect::throws(InvalidArgumentException::class, 'page_token must be', static fn() => self::page([
                'page_token' => $damaged,
            ]));
        }
    }

    public function testPagingCanBeTurnedOffForOneCall(): void
    {
        $session = self::builder()->withDefaultPageSize(4)->build()->connect(self::keyspace());
        $count = static fn(bool $paging): int => count($session->execute(self::QUERY, ['paging' => $paging]));

        self::assertSame([10, 4], [$count(false), $count(true)]);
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

    public function testOnlyARefusedConditionalWriteWasNotApplied(): void
    {
        $table = self::createTable('k int PRIMARY KEY, v boolean');
        $insert = "INSERT INTO {$table} (k, v) VALUES (0, false)";

        self::assertSame(
            [true, false, false, true, true],
            array_map(static fn(string $cql): bool => self::session()->execute($cql)->wasApplied(), [
                "{$insert} IF NOT EXISTS",
                "{$insert} IF NOT EXISTS",
                "BEGIN BATCH {$insert} IF NOT EXISTS APPLY BATCH",
                $insert,
                "SELECT v FROM {$table}",
            ]),
        );
    }

    private static function page(array $options): Rows
    {
        return self::session()->execute(self::QUERY, $options);
    }
}
