<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Results;

use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Rows;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;

final class PagingTest extends IntegrationTestCase
{
    private const QUERY = 'SELECT n FROM numbers WHERE k = 0';

    public static function setUpBeforeClass(): void
    {
        self::session()->execute('CREATE TABLE numbers (k int, n int, PRIMARY KEY (k, n))');
        self::session()->executeMany('INSERT INTO numbers (k, n) VALUES (0, ?)', array_chunk(range(0, 9), 1));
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

    private static function page(array $options): Rows
    {
        return self::session()->execute(self::QUERY, $options);
    }
}
