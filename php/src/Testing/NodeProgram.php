<?php

declare(strict_types=1);

namespace Cassandra\Testing;

use RuntimeException;

/**
 * Finds `cassandra-node`.
 *
 * @internal
 */
final class NodeProgram
{
    /**
     * @param string|null $program a path or a command; by default CASSANDRA_NODE, or else `cassandra-node`
     *
     * @throws RuntimeException if there is no such program
     */
    public static function locate(?string $program = null): string
    {
        $program ??= getenv('CASSANDRA_NODE') ?: 'cassandra-node';
        $inDirectory = static fn(string $directory): string => "{$directory}/{$program}";
        foreach (str_contains($program, '/') ? [$program] : array_map($inDirectory, self::directories()) as $path) {
            if (is_file($path) && is_executable($path)) {
                return $path;
            }
        }

        throw new RuntimeException("Cannot find {$program}: put cassandra-node on PATH, or its path in CASSANDRA_NODE");
    }

    /**
     * The node that came with the loaded extension is beside it, or else among the commands.
     *
     * @return list<string>
     */
    private static function directories(): array
    {
        $maps = is_readable('/proc/self/maps') ? (string) file_get_contents('/proc/self/maps') : '';
        $extension = [];
        $beside = preg_match('~ (/.*)/(?:lib)?cassandra\.so$~m', $maps, $extension) === 1 ? [$extension[1]] : [];

        return [...$beside, ...explode(PATH_SEPARATOR, (string) getenv('PATH')), PHP_BINDIR];
    }
}
