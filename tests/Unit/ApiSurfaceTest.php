<?php

declare(strict_types=1);

namespace Cassandra\Tests\Unit;

use Cassandra\Tests\Support\Api;
use PHPUnit\Framework\TestCase;

/** The extension has the DataStax driver's whole API, and the stubs declare exactly what the extension has. */
final class ApiSurfaceTest extends TestCase
{
    /** Where the DataStax driver's reflection says that an argument is optional, but a call without it fails. */
    private const REALLY_REQUIRED = [
        'Cassandra\Tuple::set',
        'Cassandra\UserTypeValue::set',
        'Cassandra\Cluster\Builder::withContactPoints',
        'Cassandra\SSLOptions\Builder::withTrustedCerts',
    ];

    /** @var array<string, array<string, mixed>>|null */
    private static ?array $extension = null;

    /** @var array<string, array<string, mixed>>|null */
    private static ?array $stubs = null;

    /** @return iterable<string, array{string, array<string, mixed>}> */
    public static function dataStaxTypes(): iterable
    {
        foreach (json_decode(file_get_contents(__DIR__ . '/../data/compat-surface.json'), true) as $name => $type) {
            yield $name => [$name, $type];
        }
    }

    /** @return iterable<string, array{string}> */
    public static function ourTypes(): iterable
    {
        foreach (array_keys(self::extension()) as $name) {
            yield $name => [$name];
        }
    }

    /**
     * @dataProvider dataStaxTypes
     * @param array<string, mixed> $theirs
     */
    public function testTheExtensionHasTheDataStaxType(string $name, array $theirs): void
    {
        self::assertArrayHasKey($name, self::extension());
        $ours = self::extension()[$name];
        self::assertSame([$theirs['kind'], $theirs['parent']], [$ours['kind'], $ours['parent']]);
        self::assertSame([], array_diff($theirs['interfaces'], $ours['interfaces']));

        $versions = array_intersect_key($ours['constants'], ['VERSION' => 0, 'CPP_DRIVER_VERSION' => 0]);
        self::assertEquals($versions + $theirs['constants'], array_intersect_key(
            $ours['constants'],
            $theirs['constants'],
        ));

        self::assertSame([], array_keys(array_diff_key($theirs['methods'], $ours['methods'])), 'missing methods');
        foreach ($theirs['methods'] as $method => $signature) {
            self::assertAcceptsTheSameCalls("{$name}::{$method}", $signature, $ours['methods'][$method]);
        }
        if ($theirs['kind'] === 'interface') {
            // Programs implement these, so one more method, or a return type, would break them.
            self::assertEqualsCanonicalizing(array_keys($theirs['methods']), array_keys($ours['methods']));
            self::assertSame([], array_filter(array_column($ours['methods'], 'returns')));
        }
    }

    /** @dataProvider ourTypes */
    public function testTheStubMatchesTheExtension(string $name): void
    {
        self::assertArrayHasKey($name, self::stubs());
        [$stub, $real] = [self::stubs()[$name], self::extension()[$name]];

        // A stub also says what a method returns where the extension declares nothing.
        foreach ($real['methods'] as $method => $signature) {
            $real['methods'][$method]['returns'] = $signature['returns'] ?: $stub['methods'][$method]['returns'] ?? '';
        }
        // All that implement it can be thrown, which an analyser must know to let a `catch` of it read the message.
        if ($name === \Cassandra\Exception::class) {
            $real['interfaces'] = [\Stringable::class, \Throwable::class];
        }
        self::assertEquals(['documented' => true] + $real, $stub);
    }

    public function testNoStubIsLeftOver(): void
    {
        self::assertSame([], array_keys(array_diff_key(self::stubs(), self::extension())));
    }

    public function testTheExtensionDefinesOnlyClasses(): void
    {
        $extension = new \ReflectionExtension('cassandra');
        self::assertSame([[], []], [$extension->getFunctions(), $extension->getConstants()]);
    }

    /**
     * @param array<string, mixed> $theirs
     * @param array<string, mixed> $ours
     */
    private static function assertAcceptsTheSameCalls(string $method, array $theirs, array $ours): void
    {
        self::assertSame($theirs['static'], $ours['static'], $method);
        $names = array_column($theirs['params'], 'name');
        self::assertSame($names, array_slice(array_column($ours['params'], 'name'), 0, count($names)), $method);
        foreach (in_array($method, self::REALLY_REQUIRED, true) ? [] : $ours['params'] as $position => $parameter) {
            $mayBeRequired = !($theirs['params'][$position]['optional'] ?? true);
            self::assertTrue($parameter['optional'] || $mayBeRequired, "{$method} requires {$parameter['name']}");
        }
    }

    /** @return array<string, array<string, mixed>> */
    private static function extension(): array
    {
        return self::$extension ??= Api::ofExtension();
    }

    /** @return array<string, array<string, mixed>> */
    private static function stubs(): array
    {
        return self::$stubs ??= Api::ofStubs();
    }
}
