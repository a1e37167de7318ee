<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Results;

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

    private static function page(array $options): Rows
    {
        return self::session()->execute(self::QUERY, $options);
    }
}
