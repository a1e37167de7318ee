<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Production;

use Cassandra\Tests\Support\Proxy;

final class MemoryLimitTest extends ProductionTestCase
{
    /** @dataProvider greedyPrograms */
    public function testResultsBeyondTheMemoryLimitEndAsPhpsFatalErrorAndLeakNothing(
        string $code,
        int $slack = 45,
    ): void {
        $proxy = self::generousProxy();
        $fpm = self::fpmBehind($proxy);
        $code = '$session = $builder->withRequestTimeout(60)->build()->connect();' . $code;
        $fpm->run($code);
        [$worker] = $fpm->workers();
        $kibibytes = $worker->kibibytes();

        for ($round = 0; $round < 5; ++$round) {
            self::assertStringContainsString('Allowed memory size of 33554432 bytes exhausted', $fpm->run($code));
        }

        self::assertSame('1', $fpm->run('echo count($builder->build()->connect()->execute("SELECT 1000000"));'));
        // The allocator keeps some of what was freed, for each thread that did the reading.
        self::assertLessThan($slack << 10, $worker->kibibytes() - $kibibytes, 'Kibibytes gained');
        self::assertLessThan(130 << 10, $worker->peakKibibytes());
    }

    /** @dataProvider greedyPrograms */
    public function testAShutdownFunctionCanStillQueryAfterTheMemoryLimit(string $code): void
    {
        $start = <<<'PHP'
            $session = $builder->withRequestTimeout(60)->build()->connect();
            register_shutdown_function(fn() => ini_set('memory_limit', '-1') && print ask($session, 'still there'));
            PHP;

        $process = self::runBehind(self::generousProxy(), $start . $code, ['memory_limit' => '32M']);

        self::assertSame([255, 'still there'], [$process->status, $process->stdout], $process->stderr);
        self::assertSame(1, substr_count($process->stderr, 'Allowed memory size of 33554432 bytes exhausted'));
    }

    public function testAFatalErrorInACallbackLeavesTheObserverWorking(): void
    {
        $process = self::runBehind(
            new Proxy(),
            <<<'PHP'
                $session = $builder->withRequestObserver(function () {
                    static $calls = 0;
                    ++$calls === 1 ? str_repeat('x', 1 << 30) : print 'observed ';
                })->build()->connect();
                register_shutdown_function(fn() => print ask($session, 'answer'));
                ask($session, '');
                PHP,
            ['memory_limit' => '32M'],
        );

        self::assertSame([255, 'observed answer'], [$process->status, $process->stdout], $process->stderr);
    }

    public static function greedyPrograms(): array
    {
        return [
            'a page that does not fit beside the rest' => [
                '$rest = str_repeat("x", 24 << 20); $session->execute("SELECT 3000000");',
            ],
            'a page over the whole limit' => ['$session->execute("SELECT 9000000");'],
            'a list whose slots outgrow it' => ['$session->execute("SELECT 3000000")->first();'],
            'a row of objects that outgrows it' => ['$session->execute("SELECT 1200000")->first();'],
            'futures that pile up' => [
                'for ($n = 0; $n < 150; ++$n) $futures[] = $session->executeAsync("SELECT 250000"); end($futures)->get();',
                100,
            ],
        ];
    }

    /** Answers "SELECT n" with one list of n empty blobs, whose objects take far more memory than their bytes. */
    private static function generousProxy(): Proxy
    {
        return new Proxy(<<<'PHP'
            if (!preg_match('/SELECT (\d+)/', $body, $count)) return null;
            $list = pack('N', $count[1]) . str_repeat("\0", 4 * $count[1]);
            return [8, pack('N3n5N2', 2, 1, 1, 0, 0, 0, 0x20, 3, 1, strlen($list)) . $list];
            PHP);
    }
}
