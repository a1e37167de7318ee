<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Production;

use Cassandra\Tests\Support\Proxy;

/** @requires extension pcntl */
final class SignalTest extends ProductionTestCase
{
    /** Connects, and has SIGTERM come a moment later. */
    private const START = <<<'PHP'
        $session = $builder->withRequestTimeout(60)->build()->connect();
        ask($session, '');
        pcntl_async_signals(true);
        $terminate = fn() => $GLOBALS['sender'] = popen('sleep 0.3; kill ' . getmypid(), 'r');
        PHP;

    public function testAHandlerRunsDuringAWaitAndTheQueryCompletes(): void
    {
        $output = self::runBehind(self::slowProxy(2), self::START . <<<'PHP'
            pcntl_signal(SIGTERM, fn() => print ask($session, 'handler, '));
            $terminate();
            $future = $session->executeAsync(ECHO_TEXT, ['arguments' => ['slow']]);
            echo $future->get()[0]['answer'];
            PHP)->output();

        self::assertSame('handler, slow', $output);
    }

    public function testAQueueWorkerStopsOnSigtermWithoutWaitingForItsRead(): void
    {
        $started = microtime(true);

        $process = self::runBehind(self::slowProxy(50), self::START . <<<'PHP'
            pcntl_signal(SIGTERM, fn() => exit(3));
            $terminate();
            echo ask($session, 'slow');
            PHP);

        self::assertSame([3, '', ''], [$process->status, $process->stdout, $process->stderr]);
        self::assertLessThan(25, microtime(true) - $started);
    }

    public function testAHandlersExceptionEndsTheWaitAndLeavesTheFuture(): void
    {
        $output = self::runBehind(self::slowProxy(2), self::START . <<<'PHP'
            pcntl_signal(SIGTERM, fn() => throw new LogicException('stop, '));
            $terminate();
            $future = $session->executeAsync(ECHO_TEXT, ['arguments' => ['slow']]);
            try { $future->get(); } catch (LogicException $e) { echo $e->getMessage(); }
            echo $future->get()[0]['answer'];
            PHP)->output();

        self::assertSame('stop, slow', $output);
    }

    public function testAHandlerMayForkDuringAWait(): void
    {
        $output = self::runBehind(self::slowProxy(2), self::START . <<<'PHP'
            pcntl_signal(SIGTERM, fn() => pcntl_fork() && pcntl_wait($status));
            $terminate();
            try { echo ask($session, 'slow'); } catch (Cassandra\Exception\RuntimeException) { echo ask($session, 'child, '); }
            PHP)->output();

        self::assertSame('child, slow', $output);
    }

    public function testASignalThatTheProgramBlocksIsNotTakenByTheDriversThread(): void
    {
        $output = self::runBehind(new Proxy(), self::START . <<<'PHP'
            pcntl_sigprocmask(SIG_BLOCK, [SIGTERM]);
            posix_kill(getmypid(), SIGTERM);
            echo ask($session, 'pending: '), pcntl_sigwaitinfo([SIGTERM]);
            PHP)->output();

        self::assertSame('pending: 15', $output);
    }
}
