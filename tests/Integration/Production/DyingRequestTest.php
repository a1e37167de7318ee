<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Production;

use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Proxy;

final class DyingRequestTest extends ProductionTestCase
{
    private const SIGPROF = 27;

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
        self::assertCount(2, $proxy->requests(Proxy::STARTUP), 'The connections have outlived it all');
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
        posix_kill($fpm->workers()[0]->process, self::SIGPROF);

        self::assertStringContainsString('Maximum execution time', $request->body());
        self::assertSame('next', $fpm->run('echo ask($builder->build()->connect(), "next");'));
    }
}
