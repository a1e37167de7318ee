<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Production;

use Cassandra\Tests\Support\Proxy;

final class UnawaitedWriteTest extends ProductionTestCase
{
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

    public function testAFailureInABulkCallIsLoggedIfACallbacksExceptionTakesItsPlace(): void
    {
        $table = self::createTable('k text PRIMARY KEY');

        $process = self::runBehind(new Proxy(), "\$insert = 'INSERT INTO {$table} (k) VALUES (?)';" . <<<'PHP'
            foreach ([null, fn() => throw new Exception('mine')] as $onProgress) {
                try {
                    $builder->build()->connect($keyspace)->executeMany($insert, [['']], onProgress: $onProgress);
                } catch (Exception $exception) {
                    echo get_class($exception), ' ';
                }
            }
            PHP);

        self::assertSame('Cassandra\Exception\BulkException Exception ', $process->stdout);
        self::assertSame(1, substr_count($process->stderr, 'a write that nobody waited for failed'));
    }

    public function testAWriteThatIsNeverAnsweredHoldsTheExitOnlyUntilItsDeadlineAndIsLogged(): void
    {
        $process = self::runBehind(self::slowProxy(100), <<<'PHP'
            $builder->withRequestTimeout(0.2)->build()->connect()->executeAsync('DELETE FROM slow WHERE k = 0');
            PHP);

        self::assertSame(0, $process->status);
        self::assertStringContainsString('a write that nobody waited for failed: Request timed out', $process->stderr);
    }
}
