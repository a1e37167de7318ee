<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Async;

use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\InvalidSyntaxException;
use Cassandra\Exception\TimeoutException;
use Cassandra\Future;
use Cassandra\Futures;
use Cassandra\PreparedStatement;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Proxy;

final class ManyFuturesTest extends IntegrationTestCase
{
    private const QUERY = 'SELECT key FROM system.local';

    public function testAllGivesEachValueUnderItsKey(): void
    {
        $session = self::session();

        $values = Futures::all([
            'rows' => $session->executeAsync(self::QUERY),
            9 => $session->prepareAsync(self::QUERY),
            3 => $session->closeAsync(),
        ]);

        self::assertSame(['rows', 9, 3], array_keys($values));
        self::assertSame([['key' => 'local'], PreparedStatement::class, null], [
            $values['rows'][0],
            $values[9]::class,
            $values[3],
        ]);
        self::assertSame([], Futures::all([]));
    }

    public function testAllThrowsOnlyOnceEveryFutureHasEnded(): void
    {
        $proxy = new Proxy('return str_contains($body, "slow") ? 0.2 : null;');
        $session = $proxy->builder()->build()->connect();
        $futures = [$session->executeAsync('WRONG'), $session->executeAsync(self::QUERY . ' /* slow */')];

        Expect::throws(InvalidSyntaxException::class, '', static fn() => Futures::all($futures));

        self::assertTrue($futures[1]->isReady());
    }

    public function testFirstGivesTheKeyOfOneThatHasEndedAndATimeoutEndsOnlyTheWait(): void
    {
        $proxy = new Proxy('return str_contains($body, "slow") ? "" : null;');
        $session = $proxy->builder()->withRequestTimeout(60)->build()->connect();
        $futures = [
            'slow' => $session->executeAsync(self::QUERY . ' /* slow */', ['idempotent' => false]),
            'failing' => $session->executeAsync('WRONG'),
        ];

        self::assertSame('failing', Futures::first($futures));
        Expect::throws(TimeoutException::class, 'still under way', static fn() => Futures::all($futures, 0.01), 0);
        unset($futures['failing']);
        Expect::throws(TimeoutException::class, 'still under way', static fn() => Futures::first($futures, 0.01), 0);
        $proxy->hangUpOnAll();
        self::assertSame('slow', Futures::first($futures));
    }

    public function testWhatCannotBeWaitedForIsRefused(): void
    {
        $foreign = new class implements Future {
            public function get($timeout = null) {}
        };

        Expect::throws(InvalidArgumentException::class, 'at least one', static fn() => Futures::first([]));
        Expect::throws(InvalidArgumentException::class, "one of the driver's", static fn() => Futures::all([$foreign]));
    }
}
