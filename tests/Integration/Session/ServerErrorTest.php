<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Session;

use Cassandra;
use Cassandra\Exception;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Proxy;

final class ServerErrorTest extends IntegrationTestCase
{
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
    public function testARefusalHasItsClassCodeWordsAndNode(string $class, int $code, string $words, string $cql): void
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

        $thrown = Expect::throws(Exception\AlreadyExistsException::class, $table, $create, 0x0200_2400);
        self::assertInstanceOf(Exception\ConfigurationException::class, $thrown);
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
    public function testGettersGiveWhatTheServerSent(
        string $class,
        int $code,
        string $details,
        array $expected,
        string $appended,
    ): void {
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
}
