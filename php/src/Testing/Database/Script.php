<?php

declare(strict_types=1);

namespace Cassandra\Testing\Database;

use Cassandra;
use Cassandra\DefaultSession;
use InvalidArgumentException;
use RuntimeException;

/**
 * The statements of some `.cql` files, which stay within the keyspace that they are run in.
 *
 * @internal
 */
final class Script
{
    /** Statements on keyspaces and roles, and objects named with a keyspace. */
    private const REACHES_OUT =
        '~^\s*(use|grant|revoke|(create|alter|drop)\s+(keyspace|schema|role|user))\b'
            . '|\b(table|columnfamily|type|view|index|function|aggregate|trigger|exists|into|update|from|on|truncate)\s*\b\w+\s*\.~i';

    /** @param list<ScriptStatement> $statements */
    private function __construct(
        private readonly array $statements,
    ) {}

    /** @param list<string> $paths */
    public static function read(array $paths): self
    {
        $statements = array_merge(...array_map(ScriptStatement::read(...), $paths));
        foreach ($statements as $statement) {
            if (preg_match(self::REACHES_OUT, $statement->outline) === 1) {
                throw new InvalidArgumentException(
                    "{$statement->place}: the kit makes a keyspace for the test, so its files may name no keyspace or role",
                );
            }
        }

        return new self($statements);
    }

    /** Writes go to every replica, so that a test may read them from any. */
    public function run(DefaultSession $session, bool $withSchema): void
    {
        foreach ($this->statements as $statement) {
            try {
                if ($withSchema || preg_match('~^\s*(create|alter|drop)\b~i', $statement->outline) !== 1) {
                    $session->execute($statement->cql, ['consistency' => Cassandra::CONSISTENCY_ALL, 'timeout' => 60]);
                }
            } catch (Cassandra\Exception\RuntimeException|Cassandra\Exception\InvalidArgumentException $error) {
                throw new RuntimeException("{$statement->place}: {$error->getMessage()}", 0, $error);
            }
        }
    }
}
