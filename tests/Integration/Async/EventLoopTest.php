<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Async;

use Cassandra\Async\Reactor;
use Cassandra\Exception\TimeoutException;
use Cassandra\Future;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Gate;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Process;
use Cassandra\Tests\Support\Proxy;

final class EventLoopTest extends IntegrationTestCase
{
    private const QUERY = 'SELECT key FROM system.local';

    private const SLOW = self::QUERY . ' /* slow */';

    private const IGNORE_SLOW = 'return str_contains($body, "slow") ? "" : null;';

    public function testEveryKindOfFutureTurnsItsStreamReadable(): void
    {
        $cluster = self::builder()->withPersistentSessions(false)->build();
        $session = $cluster->connect();

        foreach ([
            $cluster->connectAsync(...),
            static fn() => $session->executeAsync(self::QUERY),
            static fn() => $session->executeAsync('SELECT WRONG'),
            static fn() => $session->prepareAsync(self::QUERY),
            static fn() => $session->execute(self::QUERY)->nextPageAsync(),
            $session->closeAsync(...),
        ] as $start) {
            $future = $start();
            self::assertTrue(self::hasInput($future->getResource(), 20) && $future->isReady(), $future::class);
        }
    }

    public function testAStreamIsReadableFromTheAnswerOnAndNotBefore(): void
    {
        $gate = new Gate('slow');
        $future = $gate->proxy->builder()->build()->connect()->executeAsync(self::SLOW);
        fclose($future->getResource());
        $stream = $future->getResource();

        self::assertSame([false, false, $stream], [
            $future->isReady(),
            self::hasInput($stream),
            $future->getResource(),
        ]);
        $gate->open();
        self::assertTrue(self::hasInput($stream, 20));
        fread($stream, 100);
        self::assertSame([true, true, 1], [self::hasInput($stream), $future->isReady(), count($future->get())]);
    }

    public function testADeadlinePassesWhilePhpOnlySelects(): void
    {
        $proxy = new Proxy(self::IGNORE_SLOW);
        $session = $proxy->builder()->withRequestTimeout(1)->build()->connect();
        $future = $session->executeAsync(self::SLOW);

        self::assertTrue(self::hasInput($future->getResource(), 20));
        Expect::throws(TimeoutException::class, 'Request timed out', $future->get(...));
    }

    public function testOtherCallsGoOnWhileAFutureIsWatched(): void
    {
        $proxy = new Proxy(self::IGNORE_SLOW);
        $session = $proxy->builder()->withRequestTimeout(60)->build()->connect();
        $watched = $session->executeAsync(self::SLOW);
        $watched->getResource();

        // The pauses let the background thread take the sockets. If a call then had to wait for that thread's next
        // timer, it would take a second, and the watched future's deadline would pass.
        for ($round = 0; $round < 100; $round++) {
            usleep(1500);
            $session->execute(self::QUERY);
            usleep(1500);
            self::assertTrue(self::hasInput($session->executeAsync(self::QUERY)->getResource(), 20));
        }

        self::assertFalse($watched->isReady());
    }

    public function testOneStreamServesAThousandSlowQueriesWhileATimerFires(): void
    {
        $gate = new Gate('slow');
        $session = $gate->proxy->builder()->withRequestTimeout(60)->build()->connect();
        $stream = Reactor::resource();
        [$descriptors, $rows] = [count(scandir('/proc/self/fd')), 0];

        for ($query = 0; $query < 1000; $query++) {
            Reactor::add($session->executeAsync(self::SLOW));
        }
        self::assertLessThan($descriptors + 10, count(scandir('/proc/self/fd')));
        for ($tick = 0; $tick < 20; $tick++) {
            self::assertSame([false, []], [self::hasInput($stream, 0.01), Reactor::poll()]);
        }
        $gate->open();
        while (Reactor::pending() > 0 && self::hasInput($stream, 20)) {
            $rows += array_sum(array_map(static fn(Future $future): int => count($future->get()), Reactor::poll()));
        }

        self::assertSame([1000, false], [$rows, self::hasInput($stream)]);
    }

    public function testPollingLosesNoFuture(): void
    {
        $future = self::session()->executeAsync(self::QUERY);
        Reactor::add($future);
        $future->get();
        Reactor::add($future, static fn(Future $ended) => throw new \OverflowException($ended::class));
        Reactor::add($future);
        fclose(Reactor::resource());

        Expect::throws(\OverflowException::class, 'FutureRows', Reactor::poll(...));
        self::assertSame([[$future], 1, true], [
            Reactor::poll(1),
            Reactor::pending(),
            self::hasInput(Reactor::resource()),
        ]);
        self::assertSame([[$future], 0, false], [
            Reactor::poll(),
            Reactor::pending(),
            self::hasInput(Reactor::resource()),
        ]);
    }

    public function testAScriptEndsPromptlyWithFuturesStillWatchedAndItsChildrenGetNoSocket(): void
    {
        $proxy = new Proxy(self::IGNORE_SLOW);

        $output = self::runWith($proxy, <<<'PHP'
            $sockets = static fn() => substr_count(shell_exec('ls -l /proc/self/fd'), 'socket:');
            $before = $sockets();
            $future = $builder->withRequestTimeout(600)->build()->connect()->executeAsync($slow);
            Cassandra\Async\Reactor::add($future);
            $streams = [$future->getResource(), Cassandra\Async\Reactor::resource()];
            echo $sockets() - $before;
            PHP);

        self::assertSame('0', $output);
    }

    /** @requires extension pcntl */
    public function testAForkedChildTakesNoWakeUpFromItsParent(): void
    {
        $gate = new Gate('slow');

        $output = self::runWith($gate->proxy, "\$gate = '{$gate->file}';" . <<<'PHP'
            use Cassandra\Async\Reactor;
            $session = $builder->build()->connect();
            $report = static function ($future) {
                try {
                    echo count($future->get()), ' ';
                } catch (Cassandra\Exception) {
                    echo 'inherited ';
                }
            };
            Reactor::add($session->executeAsync($slow), $report);
            Reactor::resource();
            $child = pcntl_fork();
            $child === 0 && unlink($gate) ? Reactor::add($session->executeAsync($slow), $report) : pcntl_waitpid($child, $status);
            while (Reactor::pending() > 0) {
                [$streams, $none] = [[Reactor::resource()], null];
                stream_select($streams, $none, $none, null);
                Reactor::poll();
            }
            PHP);

        self::assertSame('inherited 1 1 ', $output);
    }

    /** On the loop of AMPHP 2, which Debian packages. */
    public function testALoopsTimerKeepsFiringWhileAThousandSlowQueriesArePending(): void
    {
        $amp = realpath('/usr/share/php/Amp') ?: self::markTestSkipped('The package php-amphp-amp is not installed.');
        $gate = new Gate('slow');

        $output = self::runWith($gate->proxy, "[\$amp, \$gate] = ['{$amp}', '{$gate->file}'];" . <<<'PHP'
            use Amp\Loop;
            use Cassandra\Async\Reactor;
            // The library is older than some of the PHPs that run it.
            error_reporting(E_ALL & ~E_DEPRECATED);
            foreach (['autoload', 'functions', 'Internal/functions'] as $file) {
                require_once "{$amp}/{$file}.php";
            }
            $session = $builder->withRequestTimeout(60)->build()->connect();
            [$ticks, $rows] = [0, 0];
            for ($query = 0; $query < 1000; $query++) {
                Reactor::add($session->executeAsync($slow), static function ($future) use (&$rows) {
                    $rows += count($future->get());
                });
            }
            Loop::repeat(10, static function () use (&$ticks, $gate) {
                // No query is answered until the timer has fired twenty times.
                if (++$ticks === 20) {
                    echo Reactor::pending(), ' pending, ';
                    unlink($gate);
                }
            });
            Loop::onReadable(Reactor::resource(), static function () {
                Reactor::poll();
                Reactor::pending() === 0 && Loop::stop();
            });
            Loop::run();
            echo "{$rows} rows";
            PHP);

        self::assertSame('1000 pending, 1000 rows', $output);
    }

    public function testFibersAwaitUnderRevoltWhileATimerFires(): void
    {
        $revolt = getenv('REVOLT_DIRECTORY') ?: self::markTestSkipped(
            'REVOLT_DIRECTORY names no checkout of revolt/event-loop.',
        );
        $gate = new Gate('slow');
        $files = var_export([$revolt, dirname(__DIR__, 3) . '/php/src/Async/Revolt.php', $gate->file], true);

        $output = self::runWith($gate->proxy, "[\$revolt, \$glue, \$gate] = {$files};" . <<<'PHP'
            use Cassandra\Async\Revolt;
            use Revolt\EventLoop;
            spl_autoload_register(static fn($class) => require "{$revolt}/src/" . strtr(substr($class, 7), '\\', '/') . '.php');
            require $glue;
            $session = Revolt::await($builder->withRequestTimeout(60)->build()->connectAsync());
            [$ticks, $rows] = [0, 0];
            EventLoop::unreference(EventLoop::repeat(0.01, static function () use (&$ticks, $gate) {
                // No query is answered until the timer has fired twenty times.
                ++$ticks === 20 && unlink($gate);
            }));
            for ($query = 0; $query < 1000; $query++) {
                EventLoop::queue(static function () use ($session, $slow, &$rows) {
                    $count = count(Revolt::await($session->executeAsync($slow)));
                    $rows += $count;
                });
            }
            EventLoop::run();
            try {
                Revolt::await($session->executeAsync('WRONG'));
            } catch (Cassandra\Exception\InvalidSyntaxException) {
                echo $rows;
            }
            // The loop must still end when the last callback throws.
            EventLoop::setErrorHandler(static fn(Throwable $error) => print $error->getMessage());
            EventLoop::queue(static function () use ($session, $slow) {
                $future = $session->executeAsync($slow);
                EventLoop::queue(static fn() => Cassandra\Async\Reactor::add($future, static fn() => throw new Exception(' thrown')));
                Revolt::await($future);
            });
            EventLoop::run();
            PHP);

        self::assertSame('1000 thrown', $output);
    }

    /** Runs code in a process of its own, with `$builder` pointing at the proxy and a query in `$slow`. */
    private static function runWith(Proxy $proxy, string $code): string
    {
        $builder = "Cassandra::cluster()->withPort({$proxy->port})->withProtocolVersion(4)";

        return Process::php("\$builder = {$builder}; \$slow = '" . self::SLOW . "'; {$code}")->output();
    }

    /** @param resource $stream */
    private static function hasInput(mixed $stream, float $seconds = 0): bool
    {
        [$streams, $none] = [[$stream], null];

        return stream_select($streams, $none, $none, 0, (int) ($seconds * 1e6)) === 1;
    }
}
