<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

use Closure;
use PHPUnit\Framework\Assert;
use Throwable;

/** Assertions that PHPUnit lacks. */
final class Expect
{
    /** Asserts that the call throws exactly this class, with this text in its message and this code, and returns it. */
    public static function throws(string $class, string $message, Closure $call, ?int $code = null): Throwable
    {
        try {
            $call();
        } catch (Throwable $thrown) {
            Assert::assertSame($class, $thrown::class, $thrown->getMessage());
            Assert::assertStringContainsString($message, $thrown->getMessage());
            if ($code !== null) {
                Assert::assertSame(dechex($code), dechex($thrown->getCode()), 'The code');
            }

            return $thrown;
        }
        Assert::fail("Nothing was thrown where {$class} was expected");
    }

    /** Waits until the condition holds, and fails if it does not within the time. */
    public static function eventually(Closure $condition, string $what, float $seconds = 20): void
    {
        $deadline = microtime(true) + $seconds;
        while (!($holds = $condition()) && microtime(true) < $deadline) {
            usleep(2000);
        }
        Assert::assertTrue($holds, "Waited {$seconds} s until {$what}");
    }
}
