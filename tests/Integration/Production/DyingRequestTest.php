<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Production;

use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Proxy;

final class DyingRequestTest extends ProductionTestCase
{
    /** The code of each death, and what PHP prints for it. */
    private const DEATHS = [
        'exit' => ['exit("gone");', '/^gone$/'],
        'an uncaught exception' => ['throw new LogicException("gone");', '/Uncaught LogicException: gone/'],
        'memory_limit' => ['str_repeat("x", 64 << 20);', '/Allowed memory size/'],
        'max_execution_time' => ['set_time_limit(1); while (true);', '/Maximum execution time/'],
        'an abandoned Fiber' => ['echo "gone"; Fiber::suspend();', '/^gone$/'],
    ];

    /** Where `$die` is called. */
    private const PLACES = [
        'with queries under way' => <<<'PHP'
            $futures = [$session->executeAsync(ECHO_TEXT, ['arguments' => ['slow secret']])];
            $die();
            PHP,
        'while an argument is encoded' => <<<'PHP'
            ask($session, new class($die) {
                public function __construct(private $die) {}
                public function __toString(): string { ($this->die)(); }
            });
            PHP,
        'while rows are read' => 'foreach ($session->execute(ECHO_TEXT, ["arguments" => ["secret"]]) as $row) $die();',
        'in the generator of a bulk call' => <<<'PHP'
            $session->executeMany(ECHO_TEXT, (function () use ($die) { yield ['slow secret']; $die(); })());
            PHP,
        'while a row is decoded into an object' => <<<'PHP'
            class Row { public static $die; public function __construct($answer) { (self::$die)(); } }
            Row::$die = $die;
            $session->execute(ECHO_TEXT, ['arguments' => ['secret'], 'row_class' => Row::class])->first();
            PHP,
        'in an observer' => <<<'PHP'
            $observer = function () use ($die, &$hasDied) { $hasDied || [$hasDied = true, $die()]; };
            ask($builder->withRequestObserver($observer)->build()->connect($keyspace), 'secret');
            PHP,
    ];

    /** @dataProvider deaths */
    public function testTheNextRequestWorksAndTheLastOnesWritesAreKept(string $death, string $printed): void
    {
        $table = self::createTable('slow int PRIMARY KEY');
        $proxy = self::slowProxy(0.1);
        $fpm = self::fpmBehind($proxy);
        $start = '$session = $builder->build()->connect($keyspace);';
        $worker = $fpm->run($start . 'echo ask($session, (string) getmypid());');

        foreach (array_keys(self::PLACES) as $k => $place) {
            $write = "\$session->executeAsync('INSERT INTO {$table} (slow) VALUES ({$k})');";
            $work = 'function () use ($builder, $keyspace, $session, $die) { ' . self::PLACES[$place] . ' }';
            $run = str_contains($death, 'Fiber') ? "\$fiber = new Fiber({$work}); \$fiber->start();" : "({$work})();";

            $output = $fpm->run("{$start} {$write} \$die = function () { {$death} }; {$run}");

            self::assertMatchesRegularExpression($printed, $output, $place);
            self::assertSame("slow {$worker}", $fpm->run($start . 'echo ask($session, "slow " . getmypid());'), $place);
            self::assertCount($k + 1, self::session()->execute("SELECT * FROM {$table}"), $place);
        }
        self::assertCount(2, $proxy->requests(self::STARTUP), 'The connections have outlived it all');
        self::assertSame([], $fpm->complaints());
    }

    public static function deaths(): array
    {
        return self::DEATHS;
    }

    public function testTheTimeLimitEndsAWait(): void
    {
        $proxy = self::slowProxy(1000);
        $fpm = self::fpmBehind($proxy);

        // The limit counts CPU time, which a wait does not use, so its signal is sent by hand.
        $request = $fpm->send($fpm->script(
            'set_time_limit(100); ask($builder->withRequestTimeout(100)->build()->connect(), "slow");',
        ));
        Expect::eventually(static fn() => $proxy->requests(Proxy::EXECUTE, 'slow') !== [], 'the worker waits');
        posix_kill($fpm->workers()[0]->process, 27);

        self::assertStringContainsString('Maximum execution time', $request->body());
        self::assertSame('next', $fpm->run('echo ask($builder->build()->connect(), "next");'));
    }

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

    public function testWritesFromShutdownFunctionsDestructorsAndOutputHandlersAreFinished(): void
    {
        $table = self::createTable('slow int PRIMARY KEY');

        self::runBehind(self::slowProxy(0.1), "\$table = '{$table}';" . <<<'PHP'
            $session = $builder->build()->connect($keyspace);
            $write = fn($k) => $session->executeAsync("INSERT INTO {$table} (slow) VALUES ({$k})");
            register_shutdown_function($write, 1);
            $last = new class($write) {
                public function __construct(private $write) {}
                public function __destruct() { ($this->write)(2); }
            };
            ob_start(fn() => $write(3) ? '' : '');
            $builder->withPersistentSessions(false)->build()->connect($keyspace)->executeAsync("INSERT INTO {$table} (slow) VALUES (?)", ['arguments' => [4]]);
            PHP)->output();

        self::assertCount(4, self::session()->execute("SELECT * FROM {$table}"));
    }

    public function testClosingAPersistentSessionWaitsForItsWrites(): void
    {
        $table = self::createTable('slow int PRIMARY KEY');
        $proxy = self::slowProxy(0.2);
        $session = $proxy->builder()->withPersistentSessions()->build()->connect(self::keyspace());
        $session->executeAsync("INSERT INTO {$table} (slow) VALUES (1)");

        $session->close();

        self::assertCount(1, self::session()->execute("SELECT * FROM {$table}"));
    }

    public function testAWriteThatIsNeverAnsweredHoldsTheExitOnlyUntilItsDeadlineAndIsLogged(): void
    {
        $process = self::runBehind(self::slowProxy(100), <<<'PHP'
            $builder->withRequestTimeout(0.2)->build()->connect()->executeAsync('DELETE FROM slow WHERE k = 0');
            PHP);

        self::assertSame(0, $process->status);
        self::assertStringContainsString('a write that nobody waited for failed: Request timed out', $process->stderr);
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
