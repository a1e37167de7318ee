<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Production;

use Cassandra\Tests\Support\Proxy;

/** @requires extension pcntl */
final class SignalTest extends ProductionTestCase
{
    private const START = <<<'PHP'
        $session = $builder->withRequestTimeout(100)->build()->connect();
        $signal = 'signal ' . getmypid();
        pcntl_async_signals(true);
        PHP;

    public function testAHandlerRunsDuringAWaitAndTheQueryCompletes(): void
    {
        $output = self::runBehind(self::signallingProxy(0.5), self::START . <<<'PHP'
            pcntl_signal(SIGTERM, fn() => print ask($session, 'handler, '));
            $answer = ask($session, $signal);
            echo $answer === $signal ? 'answer' : $answer;
            PHP)->output();

        self::assertSame('handler, answer', $output);
    }

    public function testAQueueWorkerStopsOnSigtermWithoutWaitingForItsRead(): void
    {
        $started = time();

        $process = self::runBehind(self::signallingProxy(1000), self::START . <<<'PHP'
            pcntl_signal(SIGTERM, fn() => exit(3));
            echo ask($session, $signal);
            PHP);

        self::assertSame([3, '', ''], [$process->status, $process->stdout, $process->stderr]);
        self::assertLessThan(90, time() - $started, 'It ended before the request did');
    }

    public function testAHandlersExceptionEndsTheWaitAndLeavesTheFuture(): void
    {
        $output = self::runBehind(self::signallingProxy(0.5), self::START . <<<'PHP'
            pcntl_signal(SIGTERM, fn() => throw new LogicException('stop, '));
            pcntl_sigprocmask(SIG_BLOCK, [SIGTERM]);
            $future = $session->executeAsync(ECHO_TEXT, ['arguments' => [$signal]]);
            try {
                pcntl_sigprocmask(SIG_UNBLOCK, [SIGTERM]);
                while ($future->get());
            } catch (LogicException $e) {
                echo $e->getMessage();
            }
            echo count($future->get());
            PHP)->output();

        self::assertSame('stop, 1', $output);
    }

    public function testAHandlerMayForkDuringAWait(): void
    {
        $output = self::runBehind(self::signallingProxy(1000), self::START . <<<'PHP'
            pcntl_signal(SIGTERM, fn() => pcntl_fork() && pcntl_wait($status) && exit(ask($session, 'parent')));
            try { ask($session, $signal); } catch (Cassandra\Exception\RuntimeException) { echo ask($session, 'child, '); }
            PHP)->output();

        self::assertSame('child, parent', $output);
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

    /** Given "signal PID", it sends that process SIGTERM once it waits, and holds the request back for this long. */
    private static function signallingProxy(float $seconds): Proxy
    {
        return new Proxy(sprintf(<<<'PHP'
            if (!preg_match('/signal (\d+)/', $body, $found)) return null;
            while (!str_contains(file_get_contents("/proc/{$found[1]}/stat"), ') S ')) usleep(1000);
            exec("kill {$found[1]}");
            return %.3F;
            PHP, $seconds));
    }
}
